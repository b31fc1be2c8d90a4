#include "store/sftp/operations.h"

#include <sys/stat.h>

#include <algorithm>
#include <deque>

#include "base/path.h"
#include "store/outcome.h"

// In a unit of several files, GCC takes this one for a header and warns of the private types in coroutine frames.
#pragma GCC diagnostic ignored "-Wsubobject-linkage"

namespace landfall::sftp {
namespace {

constexpr std::size_t first_listing_requests = 4;
constexpr std::size_t most_listing_requests = 128;
constexpr std::size_t most_lookups = 512;

FileInfo describe(std::string path, const Attributes& attributes) {
  const bool is_folder = attributes.kind == S_IFDIR;
  return {.path = std::move(path),
          .size = is_folder ? 0 : attributes.size.value_or(0),
          .modified = Instant(std::chrono::seconds(attributes.modified.value_or(0))),
          .is_folder = is_folder};
}

bool is_special(const Attributes& attributes) {
  return attributes.kind != 0 && attributes.kind != S_IFREG && attributes.kind != S_IFDIR;
}

/// A listing under way. Links, and entries that the server says too little of, need a look of their own.
struct Listing {
  std::vector<FileInfo> entries;
  std::vector<FileInfo> unclear;

  void add(const ListRequest& request, Fields names) {
    for (std::uint32_t count = names.u32(); count > 0; --count) {
      const std::string_view name = names.text();
      names.text();  // The line that `ls -l` would print.
      const Attributes attributes = names.attributes();
      if (name == "." || name == "..") continue;
      if (name.contains('/') || !stays_inside(name)) throw unsafe_name("", name);
      if (!name.starts_with(request.name_prefix)) continue;
      FileInfo entry = describe(join_path(request.folder, name), attributes);
      entry.is_link = attributes.kind == S_IFLNK;
      const bool incomplete = attributes.kind == S_IFREG && !(attributes.size && attributes.modified);
      if (entry.is_link || attributes.kind == 0 || incomplete) {
        unclear.push_back(std::move(entry));
      } else if (!is_special(attributes)) {
        entries.push_back(std::move(entry));
      }
    }
  }
};

Steps<void> read_entries(Channel& channel, const ListRequest& request, Listing& listing) {
  const Handle folder = co_await channel.open(request.folder, std::nullopt);
  bool ended = false;
  for (std::size_t ahead = first_listing_requests; !ended; ahead = std::min(ahead * 4, most_listing_requests)) {
    std::vector<Request> pages;
    while (pages.size() < (channel.is_sequential() ? 1 : ahead))
      pages.push_back(channel.send(Type::readdir, folder.id()));
    // A server that answers out of order can send names after the end.
    for (Request& page : pages) {
      const Reply reply = co_await page;
      ended |= reply.is(Status::end) || (reply.type == Type::name && Fields(reply.body).u32() == 0);
      if (!ended || reply.type == Type::name) listing.add(request, reply.expect(Type::name, "list"));
    }
  }
}

Steps<void> look_up(Channel& channel, std::span<FileInfo> unclear, std::vector<FileInfo>& entries) {
  std::vector<Request> requests;
  for (const FileInfo& entry : unclear) requests.push_back(channel.send(Type::stat, entry.path));
  for (std::size_t index = 0; index < unclear.size(); ++index) {
    const Reply reply = co_await requests[index];
    if (reply.says_missing()) continue;
    // A link to somewhere forbidden stays in the listing, and fails alone when it is read.
    if (reply.is(Status::denied)) {
      entries.push_back(std::move(unclear[index]));
      continue;
    }
    const Attributes attributes = reply.expect(Type::attributes, "list").attributes();
    if (is_special(attributes)) continue;
    entries.push_back(describe(std::move(unclear[index].path), attributes));
    entries.back().is_link = unclear[index].is_link;
  }
}

}  // namespace

Steps<FileInfo> stat_path(Channel& channel, const std::string& path) {
  const Reply reply = co_await channel.send(Type::stat, path);
  const Attributes attributes = reply.expect(Type::attributes, "look at").attributes();
  if (is_special(attributes)) throw special_file("");
  co_return describe(path, attributes);
}

Steps<std::string> resolve_path(Channel& channel, const std::string& path) {
  const Reply reply = co_await channel.send(Type::realpath, path);
  Fields names = reply.expect(Type::name, "find");
  names.u32();
  const std::string real(names.text());
  co_return real.starts_with('/') ? real : "/" + real;
}

Steps<std::vector<FileInfo>> list_folder(Channel& channel, const ListRequest& request) {
  Listing listing;
  co_await read_entries(channel, request, listing);
  for (std::span<FileInfo> rest = listing.unclear; !rest.empty();) {
    const auto some = rest.first(std::min(rest.size(), most_lookups));
    co_await look_up(channel, some, listing.entries);
    rest = rest.subspan(some.size());
  }
  // Some servers start again when asked past the end.
  std::ranges::sort(listing.entries, {}, &FileInfo::path);
  const auto repeats = std::ranges::unique(listing.entries, {}, &FileInfo::path);
  listing.entries.erase(repeats.begin(), repeats.end());
  co_return std::move(listing.entries);
}

Steps<void> read_range(Channel& channel, const Handle& file, std::uint64_t offset, std::span<char> into) {
  struct Part {
    std::size_t at;
    std::size_t size;
    Request request;
  };
  std::deque<Part> parts;
  const auto ask = [&](std::size_t at, std::size_t size) {
    parts.emplace_back(at, size, channel.read(file, offset + at, into.subspan(at, size)));
  };
  for (std::size_t asked = 0; asked < into.size() || !parts.empty(); parts.pop_front()) {
    while (asked < into.size() && (parts.empty() || !channel.is_sequential())) {
      ask(asked, std::min(into.size() - asked, channel.abilities().most_read));
      asked += parts.back().size;
    }
    Part& part = parts.front();
    const Reply reply = co_await part.request;
    if (!reply.is(Status::end)) reply.expect(Type::data, "read");
    if (reply.data_bytes == 0) throw changed_while_read("");
    // A server may always give less than was asked for.
    if (reply.data_bytes < part.size) ask(part.at + reply.data_bytes, part.size - reply.data_bytes);
  }
}

Steps<void> check_version(Channel& channel, const Handle& file, const FileInfo& listed) {
  Reply reply = co_await channel.send(Type::fstat, file.id());
  const auto says_listed = [&] {
    if (reply.type != Type::attributes) return false;
    const FileInfo current = describe({}, Fields(reply.body).attributes());
    return current.size == listed.size && current.modified == listed.modified;
  };
  if (says_listed()) co_return;
  // Some servers have no FSTAT, or leave the time out of it.
  const Attributes open = reply.type == Type::attributes ? Fields(reply.body).attributes() : Attributes();
  if (!open.size || !open.modified) {
    reply = co_await channel.send(Type::stat, listed.path);
    reply.expect(Type::attributes, "look at");
  }
  if (!says_listed()) throw changed_while_read("");
}

Steps<void> finish_reading(Channel& channel, Handle file, const FileInfo& listed) {
  char beyond = 0;
  Request probe = channel.read(file, listed.size, {&beyond, 1});
  Steps<void> check = check_version(channel, file, listed);
  if (!channel.is_sequential()) file.close();
  const Reply reply = co_await probe;
  co_await check;
  if (reply.data_bytes > 0) throw changed_while_read("");
}

Steps<Buffer> fetch_file(Channel& channel, const FileInfo& listed) {
  Handle file = co_await channel.open(listed.path, for_reading);
  Buffer bytes;
  bytes.resize(listed.size);
  co_await read_range(channel, file, 0, bytes.span());
  // Only now, since some servers would answer FSTAT before the reads that were sent ahead of it.
  co_await finish_reading(channel, std::move(file), listed);
  co_return std::move(bytes);
}

Steps<void> write_range(Channel& channel, const Handle& file, std::uint64_t offset, std::string_view bytes) {
  std::vector<Request> writes;
  const std::size_t most = channel.abilities().most_written;
  for (std::size_t at = 0; at < bytes.size(); at += most) {
    writes.push_back(channel.send(Type::write, file.id(), offset + at, bytes.substr(at, most)));
  }
  for (Request& write : writes) (co_await write).expect(Type::status, "write");
}

Steps<void> put_file(Channel& channel, const SmallFile& file) {
  Handle handle = co_await channel.open(file.path, for_replacing);
  Steps<void> writes = write_range(channel, handle, 0, file.bytes);
  Request close = handle.close();
  co_await writes;
  (co_await close).expect(Type::status, "write");
}

Steps<Handle> open_to_append(Channel& channel, const std::string& path, std::uint64_t length) {
  Handle file = co_await channel.open(path, for_writing, Channel::Hold::for_stream);
  const Reply reply = co_await channel.send(Type::fstat, file.id());
  const std::uint64_t size = reply.expect(Type::attributes, "look at").attributes().size.value_or(0);
  if (size < length) throw too_short_to_append("");
  if (size > length) {
    (co_await channel.send(Type::fsetstat, file.id(), size_attribute, length)).expect(Type::status, "shorten");
  }
  co_return std::move(file);
}

Steps<void> make_folder(Channel& channel, const std::string& path) {
  Reply made = co_await channel.send(Type::mkdir, path, no_attributes);
  if (made.says_missing() && path.size() > 1) {
    const std::string parent(parent_path(path));
    co_await make_folder(channel, parent);
    made = co_await channel.send(Type::mkdir, path, no_attributes);
  }
  if (made.is(Status::ok)) co_return;
  // There is no status for "it exists", and another job may just have made it.
  const Reply found = co_await channel.send(Type::stat, path);
  if (found.type != Type::attributes) made.expect(Type::status, "make a folder for");
}

Steps<void> rename_file(Channel& channel, const Rename& rename) {
  if (channel.abilities().posix_rename) {
    const Reply reply =
        co_await channel.send(Type::extended, std::string_view("posix-rename@openssh.com"), rename.from, rename.to);
    if (reply.is(Status::ok)) co_return;
    if (reply.says_missing()) throw nothing_at("");
  }
  const Reply plain = co_await channel.send(Type::rename, rename.from, rename.to);
  if (plain.is(Status::ok)) co_return;
  // The plain rename refuses to replace, in words that differ from server to server.
  co_await stat_path(channel, rename.from);
  const Reply taken = co_await channel.send(Type::stat, rename.to);
  if (taken.type != Type::attributes || rename.from == rename.to) {
    const std::string folder(parent_path(rename.to));
    co_await stat_path(channel, folder);
    plain.expect(Type::status, "rename");
  }
  if (plain.is(Status::denied) || plain.is(Status::unsupported)) plain.expect(Type::status, "rename");
  co_await remove_file(channel, rename.to);
  (co_await channel.send(Type::rename, rename.from, rename.to)).expect(Type::status, "rename");
}

Steps<void> remove_file(Channel& channel, const std::string& path) {
  const Reply reply = co_await channel.send(Type::remove, path);
  if (!reply.says_missing()) reply.expect(Type::status, "remove");
}

Steps<void> sync_path(Channel& channel, const std::string& path) {
  if (!channel.abilities().fsync) co_return;
  std::optional<Handle> file;
  try {
    file = co_await channel.open(path, for_reading);
  } catch (const Error&) {
    // It was removed, or is a folder or a drop box that this server does not open for reading.
    if (channel.failure()) throw;
    co_return;
  }
  const Reply reply = co_await channel.send(Type::extended, std::string_view("fsync@openssh.com"), file->id());
  if (reply.is(Status::failure)) reply.expect(Type::status, "write");
}

}  // namespace landfall::sftp
