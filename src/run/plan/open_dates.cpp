#include "run/plan/open_dates.h"

#include <algorithm>
#include <set>

#include "base/text.h"

namespace landfall {
namespace {

/// The unit that the paths are dated by, if this run looks back at all.
std::optional<TimeUnit> lookback_unit(const Job& job) {
  if (job.request.at || (job.is_full() && job.task.source.pick != Pick::latest)) return std::nullopt;
  const std::optional<TimeUnit> unit = smallest_unit(job.sources);
  return unit == TimeUnit::second ? std::nullopt : unit;
}

std::string note_key(const Job& job) { return "open_since/" + job.context.source; }

}  // namespace

std::vector<Instant> times_to_list(Job& job) {
  const Instant at = job.context.parameters.at;
  if (!lookback_unit(job)) return {at};
  const std::string note = job.target->ledger().note(note_key(job));
  std::vector<Instant> times;
  for (const std::string_view text : split(note, ',')) {
    if (const auto time = parse_time(text, nullptr)) times.push_back(*time);
  }
  Instant from = at - job.task.source.lookback;
  if (!times.empty()) {
    from = std::min(from, times.back());
    times.pop_back();
  }
  times.append_range(distinct_times(job.sources, job.context.parameters, from, at, TimeUnit::minute));
  std::ranges::sort(times);
  return times;
}

void note_open_dates(Job& job, const Plan& plan) {
  const std::optional<TimeUnit> unit = lookback_unit(job);
  if (!unit) return;
  // Files may still come for every date within the lookback, however long it is until the next run.
  // Rounded, so that most runs have nothing to write.
  const Instant since =
      start_of(std::min(*unit, TimeUnit::day), job.context.parameters.at - job.task.source.lookback, job.task.zone);
  std::set<Instant> earlier;
  for (const PlannedFile& file : plan.files) {
    const bool finished = file.committed || file.verdict == Verdict::skip || file.verdict == Verdict::unchanged;
    const Instant at = file.origin->parameters.at;
    if (!finished && file.origin->path_date != Instant{} && at < since) earlier.insert(at);
  }
  std::string value;
  for (const Instant at : earlier) value += iso_time(at) + ',';
  value += iso_time(since);
  Ledger& ledger = job.target->ledger();
  if (ledger.note(note_key(job)) != value) ledger.set_note(note_key(job), value);
}

}  // namespace landfall
