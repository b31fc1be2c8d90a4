#pragma once

#include <memory>

#include "format/reader.h"

namespace landfall {

/// Reads an ORC file.
std::unique_ptr<Reader> open_orc(std::shared_ptr<Content> content, const ReadOptions& options);

}  // namespace landfall
