#include "run/plan/moves.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <ranges>
#include <set>
#include <unordered_map>
#include <unordered_set>

#include "base/path.h"
#include "base/text.h"
#include "run/source_content.h"

namespace landfall {
namespace {

/// Both of these are what comes before the relative name in a place.
std::string folder_of(const LedgerEntry& entry) {
  return entry.place.substr(0, entry.place.size() - entry.name.size());
}
std::string folder_of(const Origin& origin) {
  return origin.store->place(origin.base.ends_with('/') ? origin.base : origin.base + '/');
}

/// Of a task's several folders, only those that end most like the old one can be it.
bool ends_most_alike(const std::string& from, const std::string& to, const std::set<std::string>& folders) {
  const auto shared = [&](const std::string& folder) {
    const auto end = std::ranges::mismatch(from | std::views::reverse, folder | std::views::reverse).in1;
    return std::count(from.rbegin(), end, '/');
  };
  return std::ranges::all_of(folders, [&](const std::string& other) { return shared(other) <= shared(to); });
}

bool proves_move(const PlannedFile& file, const LedgerEntry& entry) {
  if (entry.bytes == 0 || entry.bytes != file.file->size) return false;
  try {
    Progress unseen;
    return source_content(*file.origin->store, *file.file, unseen)->digest() == entry.digest;
  } catch (const Error& error) {
    // A file that is bad, gone or changing fails by itself when it is taken.
    if (!concerns_one_file(error)) throw;
    return false;
  }
}

/// The task's own entries, among those outside its roots whose place is `wanted`.
template <class Filter>
std::vector<LedgerEntry> own_entries_elsewhere(Job& job, const KnownFiles& known, const Filter& wanted) {
  std::vector<std::string> places;
  known.visit_elsewhere([&](std::string_view place) {
    if (wanted(place)) places.emplace_back(place);
  });
  std::vector<LedgerEntry> entries = job.target->ledger().find(places);
  std::erase_if(entries, [&](const LedgerEntry& entry) {
    return entry.source != job.context.source || !entry.place.ends_with(entry.name);
  });
  return entries;
}

/// The new folder for each old one.
std::map<std::string, std::string> moved_folders(Job& job, const KnownFiles& known, const Plan& plan) {
  std::unordered_multimap<std::string_view, const PlannedFile*> unknown;
  std::unordered_set<std::string_view> last_parts;
  for (const PlannedFile& file : plan.files) {
    if (file.known || file.verdict != Verdict::take) continue;
    unknown.emplace(file.name(), &file);
    last_parts.insert(base_name(file.name()));
  }
  if (unknown.empty()) return {};
  const auto has_unknown_name = [&](std::string_view place) {
    if (!last_parts.contains(base_name(place))) return false;
    for (std::size_t slash = place.find('/'); slash != std::string_view::npos; slash = place.find('/', slash + 1)) {
      if (unknown.contains(place.substr(slash + 1))) return true;
    }
    return false;
  };
  std::set<std::string> folders;
  for (const Origin& origin : plan.listing.origins) folders.insert(folder_of(origin));

  std::map<std::string, std::string> moved;
  for (const LedgerEntry& entry : own_entries_elsewhere(job, known, has_unknown_name)) {
    const std::string from = folder_of(entry);
    for (auto [file, end] = unknown.equal_range(entry.name); file != end && !moved.contains(from); ++file) {
      const std::string to = folder_of(*file->second->origin);
      if (!folders.contains(from) && ends_most_alike(from, to, folders) && proves_move(*file->second, entry)) {
        moved.emplace(from, to);
      }
    }
  }
  return moved;
}

}  // namespace

std::vector<std::string> source_roots(const Job& job) {
  std::vector<std::string> roots;
  roots.reserve(job.sources.size());
  for (const SourcePath& path : job.sources) roots.push_back(path.store->place(path.store->absolute(path.fixed)));
  return roots;
}

void find_moves(Job& job, const KnownFiles& known, Plan& plan) {
  if (!known.has_elsewhere()) return;
  std::unordered_set<std::string> arrivals;
  for (const auto& [from, to] : moved_folders(job, known, plan)) {
    job.notices.add("source.moved", fmt::format("The files that came from {} are now at {}; the ledger follows them.",
                                                printable(from), printable(to)));
    const auto is_inside = [&](std::string_view place) { return place.starts_with(from); };
    for (LedgerEntry& entry : own_entries_elsewhere(job, known, is_inside)) {
      std::string place = to + entry.name;
      if (folder_of(entry) != from || known.look_up(place, "").known || !arrivals.insert(place).second) continue;
      plan.moves.push_back({std::move(entry.place), std::move(place)});
    }
  }
  if (arrivals.empty()) return;
  for (PlannedFile& file : plan.files) {
    if (file.reason == "new" && arrivals.contains(file.place())) file.reason = "to compare: its folder has moved";
  }
}

}  // namespace landfall
