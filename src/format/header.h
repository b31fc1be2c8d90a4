#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/notices.h"
#include "definition/task.h"

namespace landfall {

/// One of a table's first rows. An absent cell is an empty string.
struct SampleRow {
  std::uint64_t line = 0;
  std::vector<std::string> cells;
};

/// How many rows that are not blank `find_header` wants to see.
constexpr std::size_t header_sample_rows = 64;

struct Header {
  /// Empty if the table is. Columns at the right edge with no name and no value in the sample are left out.
  std::vector<std::string> names;
  std::size_t rows = 0;  ///< How many rows of the sample are title or header, and so not data.
  std::vector<Notice> notices;
};

/// Applies `header` and `names` to the rows that follow `skip_rows`, blank ones included, and passes over a title
/// unless `skip_rows` is set. Where a row could be data as well as not, throws Fault::bad_file with the setting to
/// give.
Header find_header(std::span<const SampleRow> sample, const ReadOptions& options);

/// A shortcut for readers: if this holds for every cell of the first row and no row is wider, that row is the header.
bool is_surely_a_name(std::string_view cell);

}  // namespace landfall
