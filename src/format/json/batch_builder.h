#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "format/json/chunk.h"
#include "rows/batch.h"

namespace landfall::json {

/// Lets a file's batches share their names for as long as those stay the same. Safe on any thread.
class SharedNames {
 public:
  std::shared_ptr<const std::vector<std::string>> share(std::vector<std::string> names);

 private:
  std::mutex mutex_;
  std::shared_ptr<const std::vector<std::string>> latest_;
};

/// Lays out cells that arrive in any order of keys. Cells point into the chunk, or into `rewritten`.
class BatchBuilder {
 public:
  explicit BatchBuilder(Chunk chunk);

  Chunk& chunk();
  /// The line of an offset in the chunk.
  std::uint64_t line_at(std::size_t offset) const;

  /// Adds the column if it is new.
  std::uint32_t column_named(std::string_view name);
  const std::vector<std::string>& names() const { return names_; }

  void add(std::uint32_t column, Cell cell) {
    cells_.push_back(cell);
    columns_.push_back(static_cast<std::uint16_t>(column));
  }
  /// `start` and `end` are the record's offsets in the chunk.
  void keep_row(std::size_t start, std::size_t end);
  /// Forgets the row's cells, and the columns that only it had.
  void reject_row(std::size_t start, std::size_t end, Error error);

  Batch finish(SharedNames& shared) &&;

  /// Values that differ from their spelling. Their offsets count on from the chunk's end.
  Buffer rewritten;

 private:
  struct Storage;

  bool is_dense() const;

  std::shared_ptr<Storage> storage_;
  std::vector<std::string> names_;
  std::unordered_map<std::string, std::uint32_t> column_by_name_;
  std::size_t kept_names_ = 0;
  std::vector<Cell> cells_;
  std::vector<std::uint16_t> columns_;  ///< Each cell's.
  std::vector<std::uint32_t> row_ends_;
  std::vector<BadRow> bad_rows_;
};

}  // namespace landfall::json
