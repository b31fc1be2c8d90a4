#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "bytes/buffer.h"
#include "definition/task.h"
#include "rows/batch.h"

namespace landfall {

/// Writes rows as UTF-8. A file is `head`, then the encoded blocks with `joint` between them, then `tail`.
class TextEncoder {
 public:
  virtual ~TextEncoder() = default;
  virtual std::string head() const = 0;
  virtual std::string joint() const { return ""; }
  virtual std::string tail() const { return ""; }
  /// Appends rows `[first, last)`, at least one. Safe on any thread. A value that these settings cannot write
  /// faithfully throws Fault::bad_file with its column, and its index among the rows as `where.line`.
  virtual void encode(std::span<const Column> columns, std::size_t first, std::size_t last, Buffer& out) const = 0;
};

/// `options.delimiter` must be set. Types are ignored.
std::unique_ptr<TextEncoder> csv_encoder(std::vector<NamedType> columns, const WriteOptions& options);

/// `options.layout` must be set. Types decide which columns are written bare.
std::unique_ptr<TextEncoder> json_encoder(std::vector<NamedType> columns, const WriteOptions& options);

}  // namespace landfall
