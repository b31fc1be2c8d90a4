#pragma once

#include <atomic>
#include <cstdint>

namespace landfall {

/// How far the runs of this process have come, for another thread to show.
struct Progress {
  std::atomic<std::uint64_t> files = 0;
  std::atomic<std::uint64_t> bytes = 0;
  std::atomic<std::uint64_t> files_read = 0;
  std::atomic<std::uint64_t> bytes_read = 0;
  std::atomic<const char*> step = "listing";
};

}  // namespace landfall
