#pragma once

#include <functional>

#include "run/job.h"
#include "run/plan/plan.h"
#include "run/progress.h"
#include "run/report.h"

namespace landfall {

/// The delivery of a planned file, still without content.
Parcel make_parcel(const Job& job, const PlannedFile& file);

/// Fetches, stages and commits the files that the plan takes, a shipment at a time, until `should_stop`. Counts each
/// in the report as it is decided, and marks in the plan those that end up committed.
void ship_plan(Job& job, Plan& plan, const std::function<bool()>& should_stop, Progress& progress, Report& report);

/// Calls `work` until it does not throw Fault::transient, up to the task's retries.
void with_retries(const Task& task, const std::function<void(bool is_retry)>& work);

}  // namespace landfall
