#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "run/job.h"
#include "run/plan/plan.h"

/// Whether a partner has finished with a file.
namespace landfall {

/// Has files wait for their markers and control files, and works out how long fresh ones must hold still.
void judge_readiness(const Job& job, Plan& plan);

/// Waits once for all fresh files. Those that did not hold still wait for a later run, and so do those that
/// need more than `time_left`, unless nothing could be taken sooner.
void wait_to_settle(Job& job, Plan& plan, Duration time_left);

/// The path that a template such as `${file}.ok` names in a file's folder.
std::string path_beside(const Job& job, const PlannedFile& file, const std::string& name_template);

/// Looks at one path for each file, on that file's store, with one call to each store. Empty where nothing is there.
std::vector<std::optional<FileInfo>> look_at(std::span<PlannedFile* const> files,
                                             const std::function<std::string(const PlannedFile&)>& path_of);

/// The files with a verdict.
std::vector<PlannedFile*> files_with(Plan& plan, Verdict verdict);

}  // namespace landfall
