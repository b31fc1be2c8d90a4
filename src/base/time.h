#pragma once

#include <chrono>
#include <string>

namespace landfall {

using Duration = std::chrono::nanoseconds;
using Instant = std::chrono::sys_time<Duration>;

Instant now();

/// "2031-07-01T06:30:00Z".
std::string iso_time(Instant time);

/// "250ms", "30s", "5m", "3d": the largest unit that is exact.
std::string duration_text(Duration duration);

double to_seconds(Duration duration);

}  // namespace landfall
