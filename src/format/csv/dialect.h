#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "definition/task.h"

namespace landfall::csv {

/// How text divides into rows and fields.
struct Dialect {
  Dialect(const ReadOptions& options, std::string_view delimiter);

  std::string delimiter;
  std::string row_delimiter;  ///< Empty takes LF, CRLF and CR alike.
  std::optional<char> quote;
  std::optional<char> escape;
  bool skips_spaces = false;  ///< Spaces after a delimiter belong to it.

  /// The size of the row delimiter at the start of `text`, or 0.
  std::size_t row_end_size(std::string_view text) const {
    if (!row_delimiter.empty()) return text.starts_with(row_delimiter) ? row_delimiter.size() : 0;
    if (text.starts_with('\r')) return text.starts_with("\r\n") ? 2 : 1;
    return text.starts_with('\n') ? 1 : 0;
  }

  /// Where the line after the first starts, quotes notwithstanding; npos if the first has no end.
  std::size_t second_line(std::string_view text) const;
  /// The last line that holds more than white space and delimiters, without its end; empty if there is none.
  std::string_view last_filled_line(std::string_view text) const;
  /// Line ends as an editor counts them, or row delimiters if those have no line end in them.
  std::uint64_t count_lines(std::string_view text) const;
  /// Whether a row has nothing but delimiters, spaces and tabs.
  bool is_blank(std::string_view row) const;
};

/// What holds for all rows of a file.
struct Layout {
  Dialect dialect;
  std::shared_ptr<const std::vector<std::string>> names;
  /// In every row. It exceeds the count of names where rows end in delimiters, and those fields must be empty.
  std::size_t fields = 0;
  std::vector<std::string> null_values;
  /// As in the text format of PostgreSQL and Hive, which has escapes, a word for NULL, and no quotes to write "" with.
  bool empty_is_text = false;

  /// With one column, a blank line is how a row of NULL is spelled.
  bool skips_blank_rows() const { return fields > 1 && !empty_is_text; }
};

}  // namespace landfall::csv
