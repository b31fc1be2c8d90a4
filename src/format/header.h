#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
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

/// Whether a table's last row sums up the others, as in "Total,,1251.75". `previous` is the row before it.
bool looks_like_totals(const SampleRow& last, const SampleRow& previous);
/// For such a row, when `skip_footer` is not set: loading it would double every sum.
Error unclear_footer(const SampleRow& last);

/// A shortcut for readers: if this holds for every cell of the first row, no row is wider, and the second does not
/// start as units do, the first is the header.
bool is_surely_a_name(std::string_view cell);
bool may_start_units(std::string_view cell);

}  // namespace landfall
