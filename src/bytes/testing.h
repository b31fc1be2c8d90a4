#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <string>
#include <string_view>

#include "bytes/stream.h"

namespace landfall {

/// For tests: gives `bytes` at most `step` at a time.
inline std::unique_ptr<Input> trickle(std::string_view bytes, std::size_t step) {
  struct Trickle final : Input {
    Trickle(std::string_view bytes, std::size_t step) : bytes(bytes), step(step) {}
    std::size_t read(std::span<char> into) override {
      const std::size_t count = bytes.copy(into.data(), std::min(step, into.size()), at);
      at += count;
      return count;
    }
    std::string bytes;
    std::size_t step;
    std::size_t at = 0;
  };
  return std::make_unique<Trickle>(bytes, step);
}

}  // namespace landfall
