#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "format/parquet/leaf_slice.h"

namespace parquet {
class ColumnDescriptor;
class PageReader;
}  // namespace parquet

namespace landfall {

/// Decodes one stored column of one row group from front to back, holding one page at a time.
class LeafReader {
 public:
  static std::unique_ptr<LeafReader> open(const parquet::ColumnDescriptor& column, const Meaning& meaning,
                                          std::unique_ptr<parquet::PageReader> pages);

  virtual ~LeafReader() = default;
  /// The mean length of the strings in its dictionary, which a few stored bits can each stand for; else 0.
  virtual double dictionary_entry_bytes() = 0;
  /// Exactly `rows` more rows. If they are the `last`, checks that none follows.
  virtual LeafSlice read(std::size_t rows, bool last) = 0;
};

}  // namespace landfall
