#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "store/sftp/channel.h"
#include "store/store.h"

/// What a store does, as conversations on one channel. Whatever they are given by reference must outlive them. Their
/// errors do not name the file, which the caller does.
namespace landfall::sftp {

Steps<FileInfo> stat_path(Channel& channel, const std::string& path);
Steps<std::string> resolve_path(Channel& channel, const std::string& path);
Steps<std::vector<FileInfo>> list_folder(Channel& channel, const ListRequest& request);

/// Fills `into`, or throws Fault::changed if the file ends first.
Steps<void> read_range(Channel& channel, const Handle& file, std::uint64_t offset, std::span<char> into);
/// Throws Fault::changed unless the open file is the listed version.
Steps<void> check_version(Channel& channel, const Handle& file, const FileInfo& listed);
/// Closes a file that has been read, having checked its version and that it ends where it was said to.
Steps<void> finish_reading(Channel& channel, Handle file, const FileInfo& listed);
Steps<Buffer> fetch_file(Channel& channel, const FileInfo& listed);

/// `bytes` need only last until this returns to its caller for the first time.
Steps<void> write_range(Channel& channel, const Handle& file, std::uint64_t offset, std::string_view bytes);
Steps<void> put_file(Channel& channel, const SmallFile& file);
/// Opens a file for a stream that writes on from `length`, and cuts it there.
Steps<Handle> open_to_append(Channel& channel, const std::string& path, std::uint64_t length);

Steps<void> make_folder(Channel& channel, const std::string& path);
Steps<void> rename_file(Channel& channel, const Rename& rename);
Steps<void> remove_file(Channel& channel, const std::string& path);
/// Flushes a file or a folder, as far as the server can.
Steps<void> sync_path(Channel& channel, const std::string& path);

}  // namespace landfall::sftp
