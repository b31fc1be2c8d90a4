#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace landfall {

enum class TypeKind : std::uint8_t { boolean, bigint, decimal, real, date, timestamp, timestamptz, json, text };

constexpr int most_decimal_digits = 38;

/// A column's type. Users know `real` as "double".
struct Type {
  TypeKind kind = TypeKind::text;
  std::uint8_t precision = 0;  ///< Of a decimal.
  std::uint8_t scale = 0;

  bool operator==(const Type&) const = default;
};

/// "bigint", "decimal(18,2)".
std::string type_name(Type type);
std::optional<Type> parse_type(std::string_view name);

}  // namespace landfall
