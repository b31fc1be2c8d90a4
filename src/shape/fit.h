#pragma once

#include <span>

#include "shape/shape_job.h"

namespace landfall {

/// Chooses the columns that hold what the job's surveys found, and fails the files that do not fit. While guessing
/// it reads nothing. A new decimal has room for `spare_digits` more than it needs.
ShapePlan fit_files(ShapeJob& job, std::span<const TargetColumn> existing, bool may_add, int spare_digits = 0);

}  // namespace landfall
