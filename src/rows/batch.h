#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "base/error.h"
#include "rows/column.h"

namespace landfall {

/// Where a batch's rows came from. Asked only about bad rows, so it may be slow.
class RowOrigin {
 public:
  virtual ~RowOrigin() = default;
  /// The row's first line in its file. `file` is empty, or names a member of an archive.
  virtual Location locate(std::size_t row) const = 0;
  /// The row as the file spells it; empty for formats that have no spelling.
  virtual std::string raw(std::size_t row) const = 0;
};

/// A row that was read and cannot be landed.
struct BadRow {
  Error error;
  std::string raw;
  std::size_t before = 0;  ///< How many good rows of its batch precede it.
};

/// Consecutive rows of one file. What every parser emits.
struct Batch {
  /// As the file spells them, repeats and all. Batches with the same columns should share this.
  std::shared_ptr<const std::vector<std::string>> names;
  bool names_are_keys = false;  ///< As in JSON, where "Ref" and "ref" may stand side by side in any order.
  std::vector<Column> columns;
  std::size_t rows = 0;
  std::vector<BadRow> bad_rows;  ///< In order; not among `rows`.
  std::shared_ptr<const RowOrigin> origin;
};

/// A column of an output or a table.
struct NamedType {
  std::string name;
  Type type;
};

}  // namespace landfall
