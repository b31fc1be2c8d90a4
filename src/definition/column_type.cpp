#include "definition/column_type.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/text.h"

namespace landfall {
namespace {

constexpr std::array<std::string_view, 9> kind_names = {"boolean",   "bigint",      "decimal", "double", "date",
                                                        "timestamp", "timestamptz", "json",    "text"};

std::optional<Type> parse_decimal(std::string_view arguments) {
  const auto parts = split(arguments, ',');
  const auto precision = parse_unsigned(trim(parts[0]));
  const auto scale = parts.size() == 1 ? 0 : parse_unsigned(trim(parts[1]));
  if (parts.size() > 2 || !precision || !scale) return std::nullopt;
  if (*precision < 1 || *precision > most_decimal_digits || *scale > *precision) return std::nullopt;
  return Type{TypeKind::decimal, static_cast<std::uint8_t>(*precision), static_cast<std::uint8_t>(*scale)};
}

}  // namespace

std::string type_name(Type type) {
  if (type.kind == TypeKind::decimal) return fmt::format("decimal({},{})", type.precision, type.scale);
  return std::string(kind_names.at(static_cast<std::size_t>(type.kind)));
}

std::optional<Type> parse_type(std::string_view name) {
  const std::string lower = ascii_lower(trim(name));
  constexpr std::string_view decimal = "decimal(";
  if (lower.starts_with(decimal) && lower.ends_with(')')) {
    return parse_decimal(std::string_view(lower).substr(decimal.size(), lower.size() - decimal.size() - 1));
  }
  const auto* found = std::ranges::find(kind_names, lower);
  if (found == kind_names.end() || *found == "decimal") return std::nullopt;
  return Type{static_cast<TypeKind>(found - kind_names.begin())};
}

}  // namespace landfall
