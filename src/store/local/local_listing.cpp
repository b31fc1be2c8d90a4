#include "store/local/local_listing.h"

#include <dirent.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <sys/vfs.h>

#include <algorithm>
#include <cerrno>

#include "base/file.h"
#include "base/parallel.h"
#include "base/path.h"
#include "store/outcome.h"

namespace landfall {
namespace {

constexpr std::size_t entries_per_slice = 2048;

/// A folder's entries, with only their paths filled in.
std::vector<FileInfo> read_names(const ListRequest& request) {
  const std::unique_ptr<DIR, int (*)(DIR*)> folder(opendir(request.folder.c_str()), closedir);
  if (!folder) throw system_error(errno, "list", request.folder);
  std::vector<FileInfo> entries;
  while (true) {
    errno = 0;
    const dirent* entry = readdir(folder.get());
    if (entry == nullptr) break;
    const std::string_view name = entry->d_name;
    if (name == "." || name == ".." || !name.starts_with(request.name_prefix)) continue;
    entries.push_back({.path = join_path(request.folder, name)});
  }
  if (errno != 0) throw system_error(errno, "list", request.folder);
  return entries;
}

/// Fills the entries in, and empties the path of each that is not to be listed.
void describe_entries(const std::string& folder_path, std::span<FileInfo> entries) {
  const File folder(folder_path, O_PATH | O_DIRECTORY);
  for (FileInfo& entry : entries) {
    const char* name = entry.path.c_str() + entry.path.rfind('/') + 1;
    struct stat status{};
    bool found = fstatat(folder.descriptor(), name, &status, AT_SYMLINK_NOFOLLOW) == 0;
    const bool is_link = found && S_ISLNK(status.st_mode);
    if (is_link) found = fstatat(folder.descriptor(), name, &status, 0) == 0;
    if (!found && is_link && errno == EACCES) {
      continue;  // A link to somewhere forbidden stays in the listing, and fails alone when it is read.
    }
    if (!found && errno != ENOENT && errno != ENOTDIR && errno != ELOOP) {
      throw system_error(errno, "look at", entry.path);
    }
    if (found && (S_ISREG(status.st_mode) || S_ISDIR(status.st_mode))) {
      entry = describe_local(std::move(entry.path), status);
      entry.is_link = is_link;
    } else {
      entry.path.clear();
    }
  }
}

}  // namespace

FileInfo describe_local(std::string path, const struct stat& status) {
  const bool is_folder = S_ISDIR(status.st_mode);
  return {.path = std::move(path),
          .size = is_folder ? 0 : static_cast<std::uint64_t>(status.st_size),
          .modified = Instant(std::chrono::seconds(status.st_mtim.tv_sec) + Duration(status.st_mtim.tv_nsec)),
          .is_folder = is_folder};
}

std::vector<Result<std::vector<FileInfo>>> list_local(std::span<const ListRequest> folders) {
  std::vector<Result<std::vector<FileInfo>>> listings(folders.size());
  parallel_for(folders.size(), core_count(),
               [&](std::size_t index) { listings[index] = outcome_of([&] { return read_names(folders[index]); }); });

  // Most of the time goes on each entry's status, so even one large folder is shared among the cores.
  struct Slice {
    std::size_t folder;
    std::span<FileInfo> entries;
    Result<void> outcome;
  };
  std::vector<Slice> slices;
  for (std::size_t index = 0; index < listings.size(); ++index) {
    if (!listings[index]) continue;
    for (std::span<FileInfo> rest = *listings[index]; !rest.empty();
         rest = rest.subspan(slices.back().entries.size())) {
      slices.push_back({index, rest.first(std::min(rest.size(), entries_per_slice))});
    }
  }
  parallel_for(slices.size(), core_count(), [&](std::size_t index) {
    Slice& slice = slices[index];
    slice.outcome = outcome_of([&] { describe_entries(folders[slice.folder].folder, slice.entries); });
  });

  for (const Slice& slice : slices) {
    if (!slice.outcome) listings[slice.folder] = std::unexpected(slice.outcome.error());
  }
  for (auto& listing : listings) {
    if (listing) std::erase_if(*listing, [](const FileInfo& entry) { return entry.path.empty(); });
  }
  return listings;
}

Duration local_time_step(const std::string& folder) {
  constexpr unsigned exfat = 0x2011BAB0;
  constexpr unsigned fuse = 0x65735546;
  constexpr unsigned cifs = 0xFF534D42;
  constexpr unsigned smb2 = 0xFE534D42;
  struct statfs system{};
  if (statfs(folder.c_str(), &system) == 0) {
    switch (static_cast<unsigned>(system.f_type)) {
      case MSDOS_SUPER_MAGIC:
      case NFS_SUPER_MAGIC:
      case V9FS_MAGIC:
      case exfat:
      case fuse:
      case cifs:
      case smb2:
        return std::chrono::seconds(2);
      default:
        break;
    }
  }
  // Stamps count nanoseconds, but come from a clock that ticks only every few milliseconds.
  return std::chrono::milliseconds(20);
}

}  // namespace landfall
