#include "rows/json_text.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "rows/number_text.h"

namespace landfall {
namespace {

/// The library stops at a NUL and skips a byte order mark, neither of which a warehouse would.
bool is_json(std::string_view text) {
  return !text.contains('\0') && !text.starts_with("\uFEFF") && nlohmann::json::accept(text);
}

bool is_bare_literal(std::string_view text) {
  const auto number = read_number(text, CellKind::literal, '.', {});
  return number ? !number->special : text == "true" || text == "false";
}

}  // namespace

std::optional<std::string> read_json(std::string_view text, CellKind kind, Expectation expected) {
  if (kind == CellKind::json || (kind == CellKind::literal && is_bare_literal(text))) return std::string(text);
  const std::string_view inner = trim(text);
  const bool looks_nested = inner.starts_with('{') || inner.starts_with('[');
  const bool may_be_json = kind == CellKind::untyped || (looks_nested && expected.authority >= Authority::owner);
  if (may_be_json && is_json(inner)) {
    std::string line(inner);
    std::ranges::replace_if(line, [](char letter) { return letter == '\n' || letter == '\r'; }, ' ');
    return line;
  }
  if (kind == CellKind::untyped) return std::nullopt;
  return nlohmann::json(text).dump();
}

bool json_has_nul(std::string_view text) {
  for (std::size_t at = text.find('\\'); at != std::string_view::npos; at = text.find('\\', at + 2)) {
    if (text.substr(at + 1).starts_with("u0000")) return true;
  }
  return false;
}

}  // namespace landfall
