#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "definition/task.h"
#include "shape/shaper.h"
#include "target/table/books.h"
#include "target/table/warehouse.h"

namespace landfall {

/// A column that a shipment fills.
struct LayoutColumn {
  TargetColumn target;
  CatalogColumn column;                 ///< As it will be.
  std::optional<CatalogColumn> before;  ///< As it is.
  bool had_values = false;
  std::size_t shaped = 0;  ///< Its place among the shaper's columns.
  /// The files that lack it, where it has a default for them.
  std::vector<std::size_t> defaulted;
};

/// How a shipment's rows go into the table.
struct Layout {
  std::vector<LayoutColumn> columns;
  std::vector<CatalogColumn> lineage;  ///< Empty for a user's table that lacks them and may not change.
  std::vector<std::size_t> keys;       ///< Indexes into `columns`, as is `time`.
  std::optional<std::size_t> time;

  /// `columns`, then `lineage`.
  std::vector<CatalogColumn> all() const;
};

/// `_file`, `_row`, `_loaded_at` and `_load_id`.
std::vector<CatalogColumn> lineage_columns(const Session& session);

/// Whether loads into this table can say which file each row came from.
bool keeps_lineage(const Session& session, const Task& task, const std::optional<CatalogTable>& table);

/// Fits the surveyed files to the table as it is, and fails those that do not fit or lack a key column.
Layout lay_out(const Session& session, const Task& task, const Books& books, Shaper& shaper,
               std::span<Delivery* const> files);

/// Makes or changes the table to match, and stores the bindings. `leaving` is as for `change_types`.
void apply_layout(Session& session, const Task& task, const TableName& name, Books& books, const Layout& layout,
                  const std::string& leaving, Notices& notices);

/// The usage error for a `create_clause` that the warehouse has refused.
Error bad_create_clause(const Task& task, const Error& refusal);

}  // namespace landfall
