#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "format/typed/cell_writer.h"
#include "rows/batch.h"

namespace landfall {

using Names = std::shared_ptr<const std::vector<std::string>>;

/// The column of a file whose values are not records.
constexpr std::string_view only_column = "value";

/// A batch whose first row has `rows_before` ahead of it in its file. Rows with a bad value become bad rows.
Batch typed_batch(Names names, std::vector<DecodedColumn> columns, std::size_t rows, std::uint64_t rows_before);

/// The batch of a file that has no rows.
Batch empty_batch(Names names);

/// How many rows a piece takes: few enough to stay in a core's cache, where that leaves each column a fair run.
std::size_t piece_rows(std::size_t columns, double text_bytes_a_row);

/// These throw if a schema is past a limit.
void check_column_count(std::size_t columns);
void check_nesting(std::size_t depth);

/// `format` is a name such as "Parquet", and `detail` a few words on what is wrong.
Error damaged_file(std::string_view format, std::string_view detail);

/// Throws the exception being handled as an Error. One that a library raised counts as damage. One that is about
/// the file and has no row of its own gets `row`.
[[noreturn]] void rethrow_as_error(std::string_view format, std::uint64_t row = 0);

}  // namespace landfall
