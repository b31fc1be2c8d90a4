#include "run/report.h"

#include <algorithm>
#include <array>

namespace landfall {

std::string_view status_name(Status status) {
  return std::array<std::string_view, 3>{"succeeded", "partial", "failed"}.at(static_cast<std::size_t>(status));
}

void Report::include(Report part) {
  status = std::max(status, part.status);
  bytes += part.bytes;
  files.loaded += part.files.loaded;
  files.unchanged += part.files.unchanged;
  files.waiting += part.files.waiting;
  files.failed += part.files.failed;
  files.remaining += part.files.remaining;
  rows.loaded += part.rows.loaded;
  rows.rejected += part.rows.rejected;
  errors.append_range(part.errors);
  notices.append_range(part.notices);
  parts.push_back(std::move(part));
}

}  // namespace landfall
