#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "definition/connection.h"
#include "definition/options.h"
#include "target/target.h"

namespace landfall {

struct WarehouseKind {
  std::string type;
  /// Its connection's options, for help and the reference page.
  std::function<std::vector<Option>()> options;
  /// Checks the settings and contacts nothing.
  std::function<void(const Connection&)> check;
};

const std::vector<WarehouseKind>& warehouse_kinds();

std::unique_ptr<Target> open_table(const Connection& warehouse, const TargetContext& context);

struct QueryResult {
  struct Column {
    std::string name;
    bool bare = false;  ///< Numbers, booleans and JSON, which JSON output does not quote.
  };
  std::vector<Column> columns;
  std::vector<std::vector<std::optional<std::string>>> rows;

  /// Adds a row, in which a value without `data()` is NULL.
  void add(std::span<const std::string_view> values);
};

/// Runs a user's SQL, and gives the last statement's rows as exact text.
QueryResult query_warehouse(const Connection& warehouse, const std::string& sql, Notices& notices);

}  // namespace landfall
