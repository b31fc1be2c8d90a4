#pragma once

#include <cstdint>
#include <mutex>
#include <optional>
#include <span>
#include <string_view>

#include "base/file.h"
#include "rows/batch.h"
#include "target/table/warehouse.h"

namespace landfall {

/// Bad rows on their way to `<table>__rejected`. They wait on disk while the good rows have the connection.
class Rejects {
 public:
  /// Safe on any thread.
  void add(std::string_view file, std::uint64_t row, std::int64_t load_id, const BadRow& bad);

  /// Deletes the rows of the loads `gone`, and inserts those that were added.
  void write(Session& session, const TableName& name, Instant loaded_at, std::span<const std::int64_t> gone);

 private:
  void spill();

  std::mutex mutex_;
  std::string pending_;
  std::optional<File> file_;
  std::vector<std::size_t> block_sizes_;
  std::uint64_t spilled_ = 0;
};

}  // namespace landfall
