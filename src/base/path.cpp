#include "base/path.h"

#include <algorithm>
#include <array>

#include "base/text.h"

namespace landfall {

std::string join_path(std::string_view folder, std::string_view name) {
  std::string path;
  path.reserve(folder.size() + name.size() + 1);
  path += folder;
  if (!path.empty() && !path.ends_with('/') && !name.empty()) path += '/';
  path += name;
  return path;
}

std::string_view parent_path(std::string_view path) {
  const std::size_t slash = path.rfind('/');
  return path.substr(0, slash == std::string_view::npos ? 0 : std::max<std::size_t>(slash, 1));
}

std::string_view base_name(std::string_view path) { return path.substr(path.rfind('/') + 1); }

std::string_view file_stem(std::string_view path) {
  constexpr std::array<std::string_view, 12> wrappers = {"sz", "gz",  "gzip",   "bz2", "zst", "zstd",
                                                         "xz", "lz4", "snappy", "pgp", "gpg", "asc"};
  std::string_view stem = base_name(path);
  for (std::size_t dot = 0; (dot = stem.rfind('.')) != std::string_view::npos && dot > 0;) {
    const std::string ending = ascii_lower(stem.substr(dot + 1));
    stem = stem.substr(0, dot);
    if (!std::ranges::contains(wrappers, ending)) break;
  }
  return stem;
}

bool stays_inside(std::string_view relative) {
  for (std::size_t start = 0, end = 0; start <= relative.size(); start = end + 1) {
    end = std::min(relative.find('/', start), relative.size());
    const std::string_view part = relative.substr(start, end - start);
    if (part.empty() || part == "." || part == "..") return false;
  }
  return !relative.contains('\0');
}

}  // namespace landfall
