#pragma once

#include <memory>

#include "store/ftp/client.h"

/// Large files. A transfer occupies a whole connection, so these never hold one that is wanted while they wait for
/// their user: they go through a spool file instead.
namespace landfall::ftp {

std::unique_ptr<Input> download(Client& client, const FileInfo& file, std::uint64_t offset);
std::unique_ptr<Output> upload(Client& client, const std::string& path);

}  // namespace landfall::ftp
