#pragma once

#include <memory>

#include "format/csv/chunk.h"
#include "format/csv/dialect.h"
#include "rows/batch.h"

namespace landfall::csv {

/// A chunk's rows as cells: by the vector path if it has an outline and nothing is amiss, else by the exact one.
Batch tokenise(std::shared_ptr<Chunk> chunk, std::shared_ptr<const Layout> layout);

}  // namespace landfall::csv
