#include "store/store.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/path.h"
#include "store/outcome.h"

namespace landfall {
namespace {

/// Ends a cycle on a server that does not say which folders are links.
constexpr std::size_t most_levels = 128;

/// A folder on the way down from the top of a walk.
struct Descent {
  std::string path;
  std::shared_ptr<Descent> parent;
  std::string real_path;  ///< Known for links, and found for the others when first needed.
};

const std::string& real_path_of(Store& store, Descent& folder) {
  if (folder.real_path.empty()) {
    folder.real_path = folder.parent ? join_path(real_path_of(store, *folder.parent), base_name(folder.path))
                                     : store.real_path(folder.path);
  }
  return folder.real_path;
}

/// Whether a link points at or above a folder that was passed on the way to it.
bool leads_back(Store& store, const Descent& link) {
  const std::string below = join_path(link.real_path, "");
  for (Descent* passed = link.parent.get(); passed != nullptr; passed = passed->parent.get()) {
    const std::string& real = real_path_of(store, *passed);
    if (real == link.real_path || real.starts_with(below.ends_with('/') ? below : below + '/')) return true;
  }
  return false;
}

Error unsupported(std::string_view action, std::string place) {
  return {Fault::usage,
          "store.unsupported",
          fmt::format("This store cannot {} a file.", action),
          "Choose another location.",
          {.file = std::move(place)}};
}

}  // namespace

std::string FileInfo::version() const {
  if (!etag.empty()) return fmt::format("{}:{}", size, etag);
  return fmt::format("{}@{}", size, modified.time_since_epoch().count());
}

std::vector<FileInfo> Store::walk(const std::string& folder, const std::function<bool(std::string_view)>& enter) {
  std::vector<FileInfo> files;
  std::vector level{std::make_shared<Descent>(folder)};
  for (std::size_t depth = 0; !level.empty(); ++depth) {
    if (depth > most_levels) {
      throw Error(Fault::fatal, "store.too_deep", fmt::format("Folders go more than {} levels deep.", most_levels),
                  "Remove the link that leads in a circle, or name the files with a pattern.", {.file = place(folder)});
    }
    std::vector<ListRequest> requests;
    requests.reserve(level.size());
    for (const auto& descent : level) requests.push_back({.folder = descent->path});
    auto listings = list(requests);

    std::vector<std::shared_ptr<Descent>> next;
    for (std::size_t index = 0; index < level.size(); ++index) {
      const bool vanished = depth > 0 && !listings[index] && listings[index].error().fault == Fault::missing;
      if (vanished) continue;
      auto entries = value_or_throw(std::move(listings[index]));
      for (const FileInfo& entry : entries) {
        if (!entry.is_folder || (enter && !enter(base_name(entry.path)))) continue;
        auto child = std::make_shared<Descent>(entry.path, level[index], entry.is_link ? real_path(entry.path) : "");
        if (!entry.is_link || !leads_back(*this, *child)) next.push_back(std::move(child));
      }
      std::erase_if(entries, [](const FileInfo& entry) { return entry.is_folder; });
      if (files.empty()) {
        files = std::move(entries);
      } else {
        files.insert(files.end(), std::make_move_iterator(entries.begin()), std::make_move_iterator(entries.end()));
      }
    }
    level = std::move(next);
  }
  return files;
}

std::unique_ptr<Output> Store::append(const std::string& path, std::uint64_t /*length*/) {
  throw unsupported("add to", place(path));
}

std::vector<Result<void>> Store::rename(std::span<const Rename> renames) {
  if (renames.empty()) return {};
  throw unsupported("rename", place(renames.front().from));
}

}  // namespace landfall
