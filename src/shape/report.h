#pragma once

#include "shape/shape_job.h"

namespace landfall {

/// Adds notices of what was inferred, skipped, added or missed. Each file gives its own once.
void report_plan(ShapeJob& job, const ShapePlan& plan);

}  // namespace landfall
