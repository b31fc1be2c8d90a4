#pragma once

#include <cstddef>
#include <memory>

#include "format/reader.h"

namespace landfall {

/// Choices that never change what is read. Tests vary them to show that.
struct CsvTuning {
  std::size_t chunk_bytes = 0;  ///< 0 suits the cache and the count of columns.
  bool use_vectors = true;
};

/// Reads delimited text, already decoded to UTF-8.
std::unique_ptr<Reader> open_csv(std::unique_ptr<Input> text, const ReadOptions& options, CsvTuning tuning = {});

}  // namespace landfall
