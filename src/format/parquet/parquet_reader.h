#pragma once

#include <memory>

#include "format/reader.h"

namespace landfall {

/// Reads a Parquet file.
std::unique_ptr<Reader> open_parquet(std::shared_ptr<Content> content, const ReadOptions& options);

}  // namespace landfall
