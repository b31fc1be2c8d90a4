#pragma once

#include <vector>

#include "run/job.h"
#include "run/plan/plan.h"

namespace landfall {

/// Deletes or moves the committed files that are due, with their own markers and control files. Returns the errors of
/// those that stay.
std::vector<Error> clean_up_source(Job& job, Plan& plan);

}  // namespace landfall
