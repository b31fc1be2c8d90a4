#include "format/csv/dialect.h"

#include <algorithm>

#include "format/csv/vector_path.h"

namespace landfall::csv {

Dialect::Dialect(const ReadOptions& options, std::string_view delimiter)
    : delimiter(delimiter), row_delimiter(options.row_delimiter) {
  if (!options.quote.empty()) quote = options.quote[0];
  // A quote that escapes itself is the doubling that is always understood.
  if (!options.escape.empty() && options.escape != options.quote) escape = options.escape[0];
}

std::size_t Dialect::second_line(std::string_view text) const {
  const auto is_line_end = [](char c) { return c == '\n' || c == '\r'; };
  const std::size_t end =
      row_delimiter.empty() ? std::ranges::find_if(text, is_line_end) - text.begin() : text.find(row_delimiter);
  return end < text.size() ? end + row_end_size(text.substr(end)) : text.npos;
}

std::string_view Dialect::last_filled_line(std::string_view text) const {
  while (true) {
    const std::size_t end = row_delimiter.empty() ? text.find_last_of("\r\n") : text.rfind(row_delimiter);
    const std::string_view line =
        end == text.npos ? text : text.substr(end + std::max<std::size_t>(row_delimiter.size(), 1));
    if (!is_blank(line) && line.find_first_not_of("\r\n") != line.npos) return line;
    if (end == text.npos) return text.substr(0, 0);
    text = text.substr(0, end);
  }
}

std::uint64_t Dialect::count_lines(std::string_view text) const {
  const auto occurrences = [&](std::string_view what) {
    std::uint64_t count = 0;
    for (std::size_t at = 0; (at = text.find(what, at)) != text.npos; at += what.size()) ++count;
    return count;
  };
  if (!row_delimiter.empty() && row_delimiter.find_first_of("\r\n") == text.npos) return occurrences(row_delimiter);
  const std::uint64_t returns = count_byte(text, '\r');
  return count_byte(text, '\n') + (returns == 0 ? 0 : returns - occurrences("\r\n"));
}

bool Dialect::is_blank(std::string_view row) const {
  while (!row.empty()) {
    if (row[0] == delimiter[0] && row.starts_with(delimiter)) {
      row.remove_prefix(delimiter.size());
    } else if (row[0] == ' ' || row[0] == '\t') {
      row.remove_prefix(1);
    } else {
      return false;
    }
  }
  return true;
}

}  // namespace landfall::csv
