#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "bytes/buffer.h"

namespace landfall {

/// Bytes in order. One thread at a time.
class Input {
 public:
  virtual ~Input() = default;
  /// Reads at least one byte, or none at the end. The end is only reported once all that came before is known to be
  /// whole; anything else throws.
  virtual std::size_t read(std::span<char> into) = 0;
  /// As `read`, but may lend bytes of its own, valid until the next call, instead of copying them into `room`.
  virtual std::string_view borrow(std::span<char> room) { return {room.data(), read(room)}; }

  /// Fills `into`, or less only at the end.
  std::size_t fill(std::span<char> into);
  Buffer read_all();
};

/// An Input that has its bytes in memory already, or passes on another's.
class LendingInput : public Input {
 public:
  std::size_t read(std::span<char> into) final;
  std::string_view borrow(std::span<char> room) override = 0;
};

/// Takes bytes in order. One thread at a time. Destroying it unfinished abandons it.
class Output {
 public:
  virtual ~Output() = default;
  virtual void write(std::string_view bytes) = 0;
  virtual void finish() = 0;
};

/// Moves all of `from` into `to` without finishing it, and returns the count of bytes.
std::uint64_t pump(Input& from, Output& to);

}  // namespace landfall
