#include "run/plan/listing.h"

#include <algorithm>
#include <map>
#include <mutex>
#include <ranges>
#include <unordered_set>

#include "base/path.h"
#include "base/text.h"
#include "run/plan/glob.h"
#include "run/plan/name_rules.h"

namespace landfall {
namespace {

/// What is left of a pattern, below some folder.
struct Search {
  Origin* origin;
  std::string pattern;
};

/// Searches by the folder that they have reached.
using Frontier = std::map<std::string, std::vector<Search>>;

/// The searches in one folder that ask for the same next name.
struct Step {
  std::string part;
  std::string start;
  bool is_plain = false;
  std::optional<Glob> glob;
  std::vector<Search> onward;

  bool matches(std::string_view name) {
    // A name such as a[1].csv also matches itself.
    if (name == part) return true;
    if (is_plain || !name.starts_with(start)) return is_plain && name == start;
    if (!glob) glob.emplace(part);
    return glob->matches(name);
  }
};

Error not_there(const Store& store, const std::string& path) {
  return {Fault::missing,
          "source.missing",
          "There is no such file or folder.",
          "Check the path; `landfall ls` shows what a folder holds.",
          {store.place(path)}};
}

class PathLister {
 public:
  PathLister(Listing& listing, const SourcePath& path)
      : listing_(listing), path_(path), store_(*path.store), base_(store_.absolute(path.fixed)) {}

  void list_plain(const Parameters& parameters) {
    Origin& origin = listing_.origins.emplace_back(&store_, base_, parameters);
    Result<FileInfo> found = std::move(store_.stat({&base_, 1})[0]);
    if (found && !found->is_folder) {
      origin.base = parent_path(base_);
      origin.asked = base_name(base_);
      origin.files.push_back(std::move(*found));
      return;
    }
    if (!found && found.error().fault != Fault::missing) throw found.error();
    try {
      origin.files = walk(base_);
    } catch (const Error& error) {
      if (found || error.fault != Fault::missing) throw;
      base_is_missing();
    }
  }

  void list_pattern(Parameters parameters, std::span<const Instant> times) {
    Frontier frontier;
    std::unordered_set<std::string> seen;
    std::vector<Search>& searches = frontier[base_];
    for (const Instant at : times | std::views::reverse) {
      parameters.at = at;
      std::string pattern = expand(path_.pattern, parameters, escape_glob);
      pattern.erase(std::ranges::unique(pattern, [](char a, char b) { return a == '/' && b == '/'; }).begin(),
                    pattern.end());
      if (!seen.insert(pattern).second) continue;
      Origin& origin = listing_.origins.emplace_back(&store_, base_, parameters, path_.date(parameters));
      origin.asked = base_name(pattern);
      searches.push_back({&origin, std::move(pattern)});
    }
    const Search latest = searches.front();
    // A parameter can name folders too.
    const std::string named = join_path(base_, parent_path(fixed_start(latest.pattern)));
    bool reached = false;
    while (!frontier.empty()) {
      reached = reached || frontier.contains(named);
      frontier = descend(std::move(frontier));
    }
    if (!latest.origin->files.empty()) return;
    const std::string path = join_path(base_, latest.pattern);
    if (!path_.times.empty()) {
      listing_.absent.push_back({store_.place(path), "nothing is there yet"});
    } else if (find_wildcard(latest.pattern) == std::string::npos && !entered_ && !may_be_gone(path)) {
      throw not_there(store_, path);
    } else if (!reached && !may_be_gone(named)) {
      throw not_there(store_, named);
    }
  }

 private:
  bool may_be_gone(const std::string& path) { return listing_.may_be_gone && listing_.may_be_gone(store_, path); }

  void base_is_missing() {
    const bool awaits_first_date = !path_.times.empty() && !store_.capabilities().real_folders;
    if (!awaits_first_date && !may_be_gone(base_)) throw not_there(store_, base_);
  }

  void pass(const std::string& path, std::string_view reason) {
    if (listing_.explains) listing_.passed.push_back({store_.place(path), std::string(reason)});
  }

  std::vector<FileInfo> walk(const std::string& folder) {
    std::mutex mutex;
    return store_.walk(folder, [&](std::string_view name) {
      if (!is_private_folder(name)) return true;
      const std::lock_guard lock(mutex);
      pass(join_path(folder, "**/" + std::string(name)), "a hidden folder");
      return false;
    });
  }

  void match_tree(const std::string& folder, std::span<const Search> searches) {
    std::vector<Glob> globs;
    for (const Search& search : searches) globs.emplace_back(search.pattern);
    std::vector<FileInfo> files;
    try {
      files = walk(folder);
    } catch (const Error& error) {
      if (folder != base_ || error.fault != Fault::missing || store_.stat({&base_, 1})[0]) throw;
      base_is_missing();
    }
    const Origin below{.base = folder};
    for (FileInfo& file : files) {
      const auto glob = std::ranges::find_if(globs, [&](const Glob& g) { return g.matches(below.name_of(file)); });
      if (glob == globs.end()) pass(file.path, "does not match the path");
      if (glob != globs.end()) searches[glob - globs.begin()].origin->files.push_back(std::move(file));
    }
  }

  static std::vector<Step> steps_of(std::span<const Search> searches) {
    std::map<std::string, Step> by_part;
    for (const Search& search : searches) {
      const std::size_t slash = std::min(search.pattern.find('/'), search.pattern.size());
      const std::string part = search.pattern.substr(0, slash);
      Step& step =
          by_part.try_emplace(part, part, fixed_start(part), find_wildcard(part) == std::string::npos).first->second;
      step.onward.push_back({search.origin, search.pattern.substr(std::min(slash + 1, search.pattern.size()))});
    }
    return by_part | std::views::values | std::views::as_rvalue | std::ranges::to<std::vector>();
  }

  /// Lists every folder of the frontier in one call, and returns the next.
  Frontier descend(Frontier frontier) {
    std::vector<ListRequest> requests;
    std::vector<std::vector<Step>> steps;
    for (auto& [folder, searches] : frontier) {
      // An empty pattern has reached a folder, and takes its whole tree.
      for (Search& search : searches) {
        if (!search.pattern.empty()) continue;
        search.pattern = "**";
        search.origin->asked.clear();
        entered_ = true;
      }
      if (std::ranges::any_of(searches, [](const Search& s) { return s.pattern.find("**") < s.pattern.find('/'); })) {
        match_tree(folder, searches);
        continue;
      }
      const std::vector<Step>& here = steps.emplace_back(steps_of(searches));
      std::string_view prefix = here.front().start;
      if (listing_.explains) prefix = prefix.substr(0, 0);
      for (const Step& step : here) prefix = {prefix.begin(), std::ranges::mismatch(prefix, step.start).in1};
      requests.push_back({folder, std::string(prefix)});
    }

    Frontier next;
    if (requests.empty()) return next;
    auto listed = store_.list(requests);
    for (std::size_t index = 0; index < listed.size(); ++index) {
      if (listed[index]) {
        for (FileInfo& entry : *listed[index]) match_entry(entry, steps[index], next);
      } else if (requests[index].folder == base_ && listed[index].error().fault == Fault::missing) {
        // Where folders are only prefixes, a name prefix that matches nothing looks the same.
        const ListRequest whole{base_};
        if (requests[index].name_prefix.empty() || !store_.list({&whole, 1})[0]) base_is_missing();
      } else if (listed[index].error().fault != Fault::missing || store_.capabilities().real_folders) {
        throw listed[index].error();
      }
    }
    return next;
  }

  void match_entry(FileInfo& entry, std::vector<Step>& steps, Frontier& next) {
    const std::string_view name = base_name(entry.path);
    for (Step& step : steps) {
      if (!step.matches(name)) continue;
      if (entry.is_folder) {
        if (is_private_folder(name) && step.start.empty()) return pass(entry.path, "a hidden folder");
        next[entry.path].append_range(step.onward);
        continue;
      }
      const auto ends = std::ranges::find(step.onward, "", &Search::pattern);
      if (ends != step.onward.end()) return ends->origin->files.push_back(std::move(entry));
    }
    if (!entry.is_folder) pass(entry.path, "does not match the path");
  }

  Listing& listing_;
  const SourcePath& path_;
  Store& store_;
  std::string base_;
  bool entered_ = false;
};

}  // namespace

std::string_view Origin::name_of(const FileInfo& file) const {
  return std::string_view(file.path).substr(std::min(file.path.size(), base.size() + (base.ends_with('/') ? 0 : 1)));
}

void Listing::add(const SourcePath& path, const Parameters& parameters, std::span<const Instant> times) {
  PathLister lister(*this, path);
  if (path.pattern.empty()) {
    lister.list_plain(parameters);
  } else {
    lister.list_pattern(parameters, times);
  }
}

}  // namespace landfall
