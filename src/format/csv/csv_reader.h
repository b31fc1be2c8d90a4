#pragma once

#include <memory>

#include "format/reader.h"

namespace landfall {

/// Reads delimited text, already decoded to UTF-8.
std::unique_ptr<Reader> open_csv(std::unique_ptr<Input> text, const ReadOptions& options);

}  // namespace landfall
