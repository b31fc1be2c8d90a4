#include "store/sftp/packets.h"

#include <fmt/format.h>
#include <sys/stat.h>

#include <bit>
#include <cstring>

#include "base/text.h"
#include "store/outcome.h"

namespace landfall::sftp {
namespace {

template <class Number>
void encode_number(std::string& out, Number number) {
  number = std::byteswap(number);
  out.append(reinterpret_cast<const char*>(&number), sizeof number);
}

template <class Number>
Number decode_number(std::string_view bytes) {
  Number number{};
  bytes.copy(reinterpret_cast<char*>(&number), sizeof number);
  return std::byteswap(number);
}

Error refusal(Status status, std::string_view message, std::string_view action) {
  const std::string cause = fmt::format("The server would not {} it: {}.", action, excerpt(message, 200));
  const bool no_room = status == Status::no_space || status == Status::over_quota;
  // Version 3 has no status for a full disk, which is by far the likeliest reason for a write to fail.
  if (no_room || (status == Status::failure && action == "write")) {
    return {Fault::fatal, "sftp.disk_full", cause, "Its disk or this account's quota may be full. Make room there."};
  }
  switch (status) {
    case Status::denied:
      return {Fault::bad_file, "sftp.denied", cause, "Ask the server's owner to give this account access."};
    case Status::failure:
    case Status::no_connection:
    case Status::connection_lost:
      return {Fault::transient, "sftp.failed", cause,
              "Check the path on the server. If it limits how files are read, set sequential: true."};
    default:
      return {Fault::bad_file, "sftp.refused", cause, "Check the path, and what the server allows this account."};
  }
}

}  // namespace

static_assert(std::endian::native == std::endian::little);

void encode(std::string& out, std::uint32_t number) { encode_number(out, number); }
void encode(std::string& out, std::uint64_t number) { encode_number(out, number); }

void encode(std::string& out, std::string_view bytes) {
  encode(out, static_cast<std::uint32_t>(bytes.size()));
  out += bytes;
}

std::string_view Fields::take(std::size_t count) {
  if (count > rest_.size()) throw protocol_error("a reply that is cut short");
  const std::string_view taken = rest_.substr(0, count);
  rest_.remove_prefix(count);
  return taken;
}

std::uint32_t Fields::u32() { return decode_number<std::uint32_t>(take(4)); }
std::uint64_t Fields::u64() { return decode_number<std::uint64_t>(take(8)); }
std::string_view Fields::text() { return take(u32()); }

Attributes Fields::attributes() {
  constexpr std::uint32_t owners = 0x02;
  constexpr std::uint32_t permissions = 0x04;
  constexpr std::uint32_t times = 0x08;
  constexpr std::uint32_t extensions = 0x80000000;
  Attributes found;
  const std::uint32_t present = u32();
  if ((present & size_attribute) != 0) found.size = u64();
  if ((present & owners) != 0) take(8);
  if ((present & permissions) != 0) found.kind = u32() & S_IFMT;
  if ((present & times) != 0) {
    take(4);
    found.modified = u32();
  }
  for (std::uint32_t pairs = (present & extensions) != 0 ? u32() : 0; pairs > 0; --pairs) {
    text();
    text();
  }
  return found;
}

bool Reply::is(Status status) const { return type == Type::status && Status{Fields(body).u32()} == status; }

bool Reply::says_missing() const {
  return is(Status::no_such_file) || is(Status::no_such_path) || is(Status::not_a_folder);
}

Fields Reply::expect(Type wanted, std::string_view action) const {
  Fields fields(body);
  if (type == Type::status && !is(Status::ok)) {
    if (says_missing()) throw nothing_at("");
    const Status status{fields.u32()};
    throw refusal(status, fields.empty() ? "" : fields.text(), action);
  }
  if (type != wanted) throw protocol_error("a reply of the wrong kind");
  return fields;
}

Error protocol_error(std::string_view what) {
  return {Fault::fatal, "sftp.protocol", fmt::format("The server sent {}.", what),
          "Check that it speaks SFTP, and that the account's login scripts print nothing."};
}

}  // namespace landfall::sftp
