#pragma once

#include <cstddef>
#include <memory>

#include "rows/batch.h"

namespace parquet {
class ColumnWriter;
namespace schema {
class Node;
}
}  // namespace parquet

namespace landfall {

/// How a column is declared in the files that landfall writes.
std::shared_ptr<parquet::schema::Node> parquet_node(const NamedType& column);

/// Appends rows to the writer of a column that `parquet_node` declared.
void encode_column(parquet::ColumnWriter& writer, const Column& column, std::size_t rows);

}  // namespace landfall
