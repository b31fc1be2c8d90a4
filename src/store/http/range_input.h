#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>

#include "bytes/stream.h"

namespace landfall {

struct RangeSource {
  std::uint64_t start = 0;
  std::uint64_t end = 0;
  std::size_t most_at_once = 1;
  /// Gives exactly these bytes, in `space`. Called on several threads at once.
  std::function<Buffer(std::uint64_t offset, std::size_t length, Buffer space)> read;
  /// Called after the last range, and before the end is reported.
  std::function<void()> check;
};

/// Reads several ranges ahead of the caller, in memory that all such readers share. It starts with little, since a
/// preview wants no more.
std::unique_ptr<Input> read_in_ranges(RangeSource source);

}  // namespace landfall
