#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "shape/shape_job.h"

namespace landfall {

/// Turns a batch into the plan's columns, without the rows that do not fit. Locations are as the reader gives them.
ShapedBatch shape_batch(ShapeJob& job, const ShapePlan& plan, std::size_t file, const FilePlan& file_plan, Batch batch);

/// Makes a batch's locations name the file.
void locate_in(const Delivery& file, ShapedBatch& batch);

/// The error for the first value that has two readings, in one of `chosen` columns.
std::optional<Error> find_ambiguous(ShapeJob& job, std::size_t file, const FilePlan& file_plan,
                                    const std::vector<std::size_t>& chosen, const Batch& batch);

}  // namespace landfall
