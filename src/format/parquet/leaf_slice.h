#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "format/parquet/schema.h"
#include "format/typed/cell_writer.h"
#include "format/typed/stored_values.h"

namespace landfall {

/// Some whole rows of one stored column.
struct LeafSlice {
  StoredValues values;
  std::vector<std::int16_t> definitions;  ///< A level for each value and gap; empty if the column has none.
  std::vector<std::int16_t> repetitions;  ///< The same.
};

/// Puts a column together from its slices among `slices`, which has one for each of the schema's leaves.
DecodedColumn assemble(const ParquetSchema& schema, const ParquetField& column, std::span<LeafSlice> slices,
                       std::size_t rows);

}  // namespace landfall
