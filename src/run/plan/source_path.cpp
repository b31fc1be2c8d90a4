#include "run/plan/source_path.h"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_set>

#include "run/plan/glob.h"

namespace landfall {

SourcePath::SourcePath(std::shared_ptr<Store> store, const std::string& path) : store(std::move(store)), written(path) {
  while (written.size() > 1 && written.ends_with('/')) written.pop_back();
  const std::size_t first = std::min(written.find("${"), find_wildcard(written));
  const std::size_t cut = first == std::string::npos ? written.size() : written.rfind('/', first) + 1;
  fixed = fixed_start(written.substr(0, cut));
  pattern = written.substr(cut);
  for (const std::string& name : parameter_names(pattern)) {
    if (const auto time = TimePattern::parse(name)) times.push_back(*time);
  }
}

Instant SourcePath::date(const Parameters& parameters) const {
  if (times.empty()) return {};
  return std::ranges::min_element(times, {}, &TimePattern::unit)->period(parameters.at, parameters.zone);
}

std::optional<TimeUnit> smallest_unit(std::span<const SourcePath> paths) {
  std::optional<TimeUnit> smallest;
  for (const SourcePath& path : paths) {
    for (const TimePattern& time : path.times) smallest = std::min(smallest.value_or(time.unit()), time.unit());
  }
  return smallest;
}

std::vector<Instant> distinct_times(std::span<const SourcePath> paths, Parameters parameters, Instant from, Instant to,
                                    TimeUnit finest) {
  constexpr int most_steps = 200'000;
  const std::optional<TimeUnit> unit = smallest_unit(paths);
  if (!unit || *unit < finest) return {to};
  // Months differ in length, and an offset in days moves their edges, so they too are walked by days.
  const TimeUnit step = std::min(*unit, TimeUnit::day);
  std::vector<Instant> times;
  std::unordered_set<std::string> seen;
  for (int back = 0; back == 0 || parameters.at > from; ++back) {
    if (back == most_steps) {
      throw Error(
          Fault::usage, "source.too_many_dates",
          fmt::format("From {} to {} the path has more than {} dates.", iso_time(from), iso_time(to), most_steps),
          "Choose a shorter span or source.lookback, or put a wildcard in place of its smallest unit.");
    }
    parameters.at = std::max(from, add_time(to, -back, step, parameters.zone));
    std::string all;
    for (const SourcePath& path : paths) all += expand(path.pattern, parameters) + '\n';
    if (seen.insert(std::move(all)).second) times.push_back(parameters.at);
  }
  std::ranges::reverse(times);
  return times;
}

}  // namespace landfall
