#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "base/notices.h"
#include "definition/task.h"
#include "format/csv/dialect.h"

namespace landfall::csv {

struct FoundLayout {
  Layout layout;               ///< It has no names if the text has no rows.
  std::size_t data_start = 0;  ///< After any title and header.
  std::vector<Notice> notices;
};

/// Works out the delimiter, the header and the count of fields from the text that follows `skip_rows`. Nothing if the
/// text is not `whole` and holds too few rows to tell. Buffer::padding bytes may be read past `text`.
std::optional<FoundLayout> find_layout(std::string_view text, std::uint64_t first_line, bool whole,
                                       const ReadOptions& options);

}  // namespace landfall::csv
