#pragma once

#include <string>
#include <vector>

#include "run/job.h"
#include "run/plan/known_files.h"
#include "run/plan/plan.h"

/// A path that is written as before may lead elsewhere: its workspace was moved, or its server has another name.
namespace landfall {

/// The places that the task's paths lead to now, as far as they are fixed.
std::vector<std::string> source_roots(const Job& job);

/// Fills `plan.moves`. A folder has moved if a file that seems new has the name and the bytes of one that the same
/// paths and parameters took from there. All that they took from there then moves along.
void find_moves(Job& job, const KnownFiles& known, Plan& plan);

}  // namespace landfall
