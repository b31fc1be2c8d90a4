#pragma once

#include <sys/stat.h>

#include <span>
#include <string>
#include <vector>

#include "store/store.h"

namespace landfall {

FileInfo describe_local(std::string path, const struct stat& status);

/// Store::list on all cores. Special files and links that lead nowhere are left out.
std::vector<Result<std::vector<FileInfo>>> list_local(std::span<const ListRequest> folders);

/// How coarse the time stamps of a folder's file system may be.
Duration local_time_step(const std::string& folder);

}  // namespace landfall
