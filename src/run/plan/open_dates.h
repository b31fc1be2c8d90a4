#pragma once

#include <vector>

#include "run/job.h"
#include "run/plan/plan.h"

/// A dated path is listed from the earliest date that may still hold work. That date is a note in the ledger.
namespace landfall {

/// The times whose paths this run lists, earliest first.
std::vector<Instant> times_to_list(Job& job);

/// Notes the earliest date that holds a file which is not committed, or else the run's own.
void note_open_dates(Job& job, const Plan& plan);

}  // namespace landfall
