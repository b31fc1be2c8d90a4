#include "base/time.h"

#include <fmt/format.h>

#include <ctime>
#include <utility>

namespace landfall {

Instant now() { return std::chrono::system_clock::now(); }

std::string iso_time(Instant time) {
  const std::time_t whole = std::chrono::floor<std::chrono::seconds>(time).time_since_epoch().count();
  std::tm parts{};
  gmtime_r(&whole, &parts);
  return fmt::format("{:04}-{:02}-{:02}T{:02}:{:02}:{:02}Z", parts.tm_year + 1900, parts.tm_mon + 1, parts.tm_mday,
                     parts.tm_hour, parts.tm_min, parts.tm_sec);
}

std::string duration_text(Duration duration) {
  using namespace std::chrono;
  if (duration == Duration::zero()) return "0s";
  constexpr std::pair<Duration, const char*> units[] = {
      {days(1), "d"}, {hours(1), "h"}, {minutes(1), "m"}, {seconds(1), "s"}};
  for (const auto& [unit, name] : units) {
    if (duration % unit == Duration::zero()) return fmt::format("{}{}", duration / unit, name);
  }
  return fmt::format("{}ms", duration / milliseconds(1));
}

double to_seconds(Duration duration) { return std::chrono::duration<double>(duration).count(); }

}  // namespace landfall
