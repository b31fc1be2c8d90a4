#include "target/table/warehouse.h"

#include <algorithm>
#include <utility>

namespace landfall {

void QueryResult::add(std::span<const std::string_view> values) {
  auto& row = rows.emplace_back(values.size());
  for (std::size_t index = 0; index < values.size(); ++index) {
    if (values[index].data() != nullptr) row[index] = values[index];
  }
}

const CatalogColumn* CatalogTable::find(std::string_view name) const {
  const auto found = std::ranges::find(columns, name, &CatalogColumn::name);
  return found == columns.end() ? nullptr : &*found;
}

void Session::execute(const std::string& sql) {
  query(sql, [](Record) {});
}

std::optional<std::string> Session::value(const std::string& sql) {
  std::optional<std::string> first;
  query(sql, [&](Record record) {
    if (!first && record[0].data() != nullptr) first = record[0];
  });
  return first;
}

CatalogColumn Session::column_for(std::string name, Type type) const {
  CatalogColumn column{.name = std::move(name), .sql_type = type_name(type), .type = type};
  if (type.kind == TypeKind::real) column.sql_type = "double precision";
  if (type.kind == TypeKind::json) column.sql_type = dialect().json_type;
  return column;
}

}  // namespace landfall
