#include "rows/select.h"

#include <cstring>
#include <utility>

namespace landfall {
namespace {

TextColumn only_rows(const TextColumn& column, const std::vector<std::size_t>& rows) {
  const auto owner = std::make_shared<std::pair<std::shared_ptr<const void>, std::vector<Cell>>>();
  owner->first = column.owner;
  owner->second.reserve(rows.size() + 1);
  for (const std::size_t row : rows) owner->second.push_back(column.cell(row));
  return {column.block, owner->second.data(), 1, owner};
}

TypedColumn only_rows(const TypedColumn& column, const std::vector<std::size_t>& rows) {
  const std::size_t width = value_bytes(column.type.kind);
  const auto storage = std::make_shared<__int128[]>((rows.size() * (width + 1)) / sizeof(__int128) + 1);
  auto* values = reinterpret_cast<std::uint8_t*>(storage.get());
  std::uint8_t* validity = values + rows.size() * width;
  for (std::size_t at = 0; at < rows.size(); ++at) {
    std::memcpy(values + at * width, column.as<char>() + rows[at] * width, width);
    if (!column.is_null(rows[at])) validity[at / 8] |= 1U << (at % 8);
  }
  return {column.type, values, validity, storage};
}

}  // namespace

Column select_rows(const Column& column, const std::vector<std::size_t>& rows) {
  return std::visit([&](const auto& all) -> Column { return only_rows(all, rows); }, column);
}

}  // namespace landfall
