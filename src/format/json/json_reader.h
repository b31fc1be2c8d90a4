#pragma once

#include <memory>

#include "format/reader.h"

namespace landfall {

/// Reads JSON, already decoded to UTF-8: lines, an array, objects one after another, or an array at `records`.
std::unique_ptr<Reader> open_json(std::unique_ptr<Input> text, const ReadOptions& options);

}  // namespace landfall
