#pragma once

#include "definition/task.h"
#include "format/json/batch_builder.h"
#include "format/json/chunk.h"
#include "rows/batch.h"

namespace landfall::json {

/// Whether a row may be an array of values.
bool takes_arrays(const ReadOptions& options);

/// A bad value or a repeated key spoils its row. Broken grammar does too where rows are lines, and elsewhere throws.
Batch parse_records(Chunk chunk, const ReadOptions& options, SharedNames& names);

}  // namespace landfall::json
