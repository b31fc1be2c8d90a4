#pragma once

#include <vector>

#include "run/job.h"
#include "run/plan/plan.h"

/// A dated path is listed for the dates that may still hold work. A note in the ledger has the single dates with
/// unfinished files, and last the date from which on all are open.
namespace landfall {

/// The times whose paths this run lists, earliest first.
std::vector<Instant> times_to_list(Job& job);

/// Notes the start of the run's lookback, and each earlier date that holds a file which is not committed.
void note_open_dates(Job& job, const Plan& plan);

}  // namespace landfall
