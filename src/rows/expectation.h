#pragma once

#include <cstdint>
#include <string_view>

#include "base/text.h"
#include "rows/column.h"

namespace landfall {

/// Who chose a column's type, which decides how many spellings count as that type.
enum class Authority : std::uint8_t {
  nobody,    ///< The type is open.
  inferred,  ///< Earlier values did.
  owner,     ///< Whoever made the table or file. Also takes "yes" and "1" as booleans, and strings as JSON.
  setting,   ///< The task does. Also takes "007", "+5", numbers in strings, and local times as instants.
};

/// What a column's values should be.
struct Expectation {
  TypeKind kind = TypeKind::text;
  Authority authority = Authority::nobody;

  bool is_open() const { return authority == Authority::nobody; }
  bool is_declared() const { return authority == Authority::setting; }
  bool operator==(const Expectation&) const = default;
};

/// `trim`, at next to no cost where there is nothing to take off.
inline std::string_view unpadded(std::string_view text) {
  const auto is_space = [](unsigned char letter) { return letter <= ' '; };
  return !text.empty() && (is_space(text.front()) || is_space(text.back())) ? trim(text) : text;
}

/// Writers that quote every field have no other way to spell NULL, so among numbers, booleans or times it is one.
inline bool is_blank(std::string_view text) { return unpadded(text).empty(); }

}  // namespace landfall
