#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/error.h"

/// The wire format of SFTP version 3, which nearly every server speaks.
namespace landfall::sftp {

enum class Type : std::uint8_t {
  init = 1,
  version = 2,
  open = 3,
  close = 4,
  read = 5,
  write = 6,
  fstat = 8,
  fsetstat = 10,
  opendir = 11,
  readdir = 12,
  remove = 13,
  mkdir = 14,
  realpath = 16,
  stat = 17,
  rename = 18,
  status = 101,
  handle = 102,
  data = 103,
  name = 104,
  attributes = 105,
  extended = 200,
  extended_reply = 201,
};

enum class Status : std::uint32_t {
  ok = 0,
  end = 1,
  no_such_file = 2,
  denied = 3,
  failure = 4,
  no_connection = 6,
  connection_lost = 7,
  unsupported = 8,
  no_such_path = 10,  ///< From here on they belong to later versions, but some servers send them anyway.
  no_space = 14,
  over_quota = 15,
  not_a_folder = 19,
};

constexpr std::uint32_t for_reading = 0x01;
constexpr std::uint32_t for_writing = 0x02;
constexpr std::uint32_t for_replacing = for_writing | 0x08 | 0x10;

constexpr std::uint32_t no_attributes = 0;
constexpr std::uint32_t size_attribute = 0x01;

void encode(std::string& out, std::uint32_t number);
void encode(std::string& out, std::uint64_t number);
void encode(std::string& out, std::string_view bytes);

struct Attributes {
  std::optional<std::uint64_t> size;
  std::optional<std::uint32_t> modified;
  std::uint32_t kind = 0;  ///< The S_IFMT bits; 0 when the server does not say.
};

/// Reads a packet's fields in order. Reading past its end throws.
class Fields {
 public:
  explicit Fields(std::string_view bytes) : rest_(bytes) {}

  bool empty() const { return rest_.empty(); }
  std::uint32_t u32();
  std::uint64_t u64();
  std::string_view text();
  Attributes attributes();

 private:
  std::string_view take(std::size_t count);

  std::string_view rest_;
};

struct Reply {
  Type type = Type::status;
  std::string body;            ///< What follows the request's number.
  std::size_t data_bytes = 0;  ///< Data goes straight to where the request wanted it.

  bool is(Status status) const;
  bool says_missing() const;
  /// The fields of a reply that must be of type `wanted`, where a status must be `ok`. Otherwise throws the server's
  /// refusal to `action`, a verb such as "read".
  Fields expect(Type wanted, std::string_view action) const;
};

Error protocol_error(std::string_view what);

}  // namespace landfall::sftp
