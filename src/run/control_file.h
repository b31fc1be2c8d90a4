#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "shape/delivery.h"

namespace landfall {

/// What a partner says that its files hold.
class ControlFile {
 public:
  /// Reads rows of `name|bytes|rows|checksum`, with any common delimiter and perhaps a header; `key=value` lines; or
  /// what md5sum and its kin print.
  ControlFile(std::string place, std::string_view text);

  /// Checks a file's size and checksum, and gives it the count of rows to expect. Throws if it does not match.
  void check(Delivery& file) const;

 private:
  struct Claim {
    std::optional<std::uint64_t> bytes;
    std::optional<std::uint64_t> rows;
    std::string checksum;
  };
  enum class Fact { other, name, bytes, rows, checksum };

  static Fact fact_named(std::string_view key);
  void record(Fact fact, std::string_view value, std::string& name, Claim& claim, std::uint64_t line) const;
  Error unreadable(std::uint64_t line, const std::string& cause) const;

  std::string place_;
  std::map<std::string, Claim, std::less<>> claims_;  ///< By base name; "" for one that names no file.
};

}  // namespace landfall
