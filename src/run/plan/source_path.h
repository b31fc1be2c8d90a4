#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "definition/parameters.h"
#include "definition/time_pattern.h"
#include "store/store.h"

namespace landfall {

/// One of a task's paths, split where it stops being fixed.
struct SourcePath {
  SourcePath(std::shared_ptr<Store> store, const std::string& path);

  std::shared_ptr<Store> store;
  std::string fixed;    ///< The folders before the first wildcard or parameter; all of a plain path.
  std::string pattern;  ///< The rest.
  std::string written;
  std::vector<TimePattern> times;

  /// The start of the period that the path names at a time; the epoch if it has no date.
  Instant date(const Parameters& parameters) const;
};

/// One time for each distinct set of paths from `from` to `to`, both included, earliest first. `finest` is the
/// smallest step; a path with a finer pattern is taken at `to` alone.
std::vector<Instant> distinct_times(std::span<const SourcePath> paths, Parameters parameters, Instant from, Instant to,
                                    TimeUnit finest);

/// The smallest unit that any of the paths shows, if they have dates.
std::optional<TimeUnit> smallest_unit(std::span<const SourcePath> paths);

}  // namespace landfall
