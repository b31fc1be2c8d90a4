#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "base/error.h"
#include "format/csv/dialect.h"
#include "format/csv/row_parser.h"

/// What can be wrong with delimited text, in words for users.
namespace landfall::csv {

/// Text that starts a row, for saying where in the file something is.
struct Passage {
  const Layout& layout;
  std::string_view text;
  std::uint64_t first_line = 1;

  Location locate(std::size_t offset, std::size_t field) const;
};

/// The passage starts with the row, and the row's offsets count from `row_start`.
Error flawed_row(const Passage& passage, const RawRow& row, std::size_t row_start);
Error ragged_row(const Passage& passage, std::size_t fields);
Error value_without_column(const Passage& passage, std::string_view value);
Error too_many_columns(std::uint64_t line);
Error endless_head_or_foot(std::uint64_t line);

/// Throws if the passage is not UTF-8.
void check_utf8(const Passage& passage);
/// Throws if the passage's first row, whole or not, is past a limit of rows/column.h.
void check_row_size(const Passage& passage);

}  // namespace landfall::csv
