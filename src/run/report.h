#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/error.h"
#include "base/notices.h"
#include "base/time.h"

namespace landfall {

enum class Status { succeeded, partial, failed };

std::string_view status_name(Status status);

/// What a run did, or several runs together.
struct Report {
  std::string task;
  std::string run;
  std::string target;
  Status status = Status::succeeded;
  Instant started;
  Instant at;  ///< What its time parameters counted from.
  double seconds = 0;
  std::uint64_t bytes = 0;
  struct Files {
    std::uint64_t loaded = 0;
    std::uint64_t unchanged = 0;
    std::uint64_t waiting = 0;
    std::uint64_t failed = 0;
    std::uint64_t remaining = 0;

    std::uint64_t listed() const { return loaded + unchanged + waiting + failed + remaining; }
  } files;
  struct Rows {
    std::uint64_t loaded = 0;
    std::uint64_t rejected = 0;
  } rows;
  std::vector<Error> errors;
  std::vector<Notice> notices;
  std::vector<Report> parts;  ///< The runs of a datasource or a backfill.

  /// Adds a run to `parts` and to the totals.
  void include(Report part);
};

}  // namespace landfall
