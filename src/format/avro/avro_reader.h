#pragma once

#include <memory>

#include "format/reader.h"

namespace landfall {

/// Reads an Avro object container file.
std::unique_ptr<Reader> open_avro(std::unique_ptr<Input> bytes, const ReadOptions& options);

}  // namespace landfall
