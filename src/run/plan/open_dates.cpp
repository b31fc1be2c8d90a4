#include "run/plan/open_dates.h"

#include <algorithm>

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
  Instant from = at - job.task.source.lookback;
  if (const auto open = parse_time(job.target->ledger().note(note_key(job)), nullptr)) from = std::min(from, *open);
  return distinct_times(job.sources, job.context.parameters, from, at, TimeUnit::minute);
}

void note_open_dates(Job& job, const Plan& plan) {
  const std::optional<TimeUnit> unit = lookback_unit(job);
  if (!unit) return;
  // Files may still come for every date within the lookback, however long it is until the next run.
  Instant earliest = job.context.parameters.at - job.task.source.lookback;
  for (const PlannedFile& file : plan.files) {
    const bool finished = file.committed || file.verdict == Verdict::skip || file.verdict == Verdict::unchanged;
    if (!finished && file.origin->path_date != Instant{}) earliest = std::min(earliest, file.origin->parameters.at);
  }
  // Rounded, so that most runs have nothing to write.
  const std::string value = iso_time(start_of(std::min(*unit, TimeUnit::day), earliest, job.task.zone));
  Ledger& ledger = job.target->ledger();
  if (ledger.note(note_key(job)) != value) ledger.set_note(note_key(job), value);
}

}  // namespace landfall
