#pragma once

#include "shape/shape_job.h"

namespace landfall {

/// Fails the files that have a value with two readings, or more bad rows than allowed, and sets the row counts of
/// the rest. It converts a file's values only where evidence cannot tell, and never while guessing.
void audit_files(ShapeJob& job, const ShapePlan& plan);

}  // namespace landfall
