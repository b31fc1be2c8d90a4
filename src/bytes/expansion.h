#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>

#include "bytes/stream.h"

namespace landfall {

/// How many layers of encryption, compression and archive may lie around a file's rows.
constexpr std::size_t most_layers = 8;

/// Stops a small file from unpacking without end. Each layer is held against the bytes of the file itself, so layers
/// do not multiply the allowance. One thread at a time.
class Expansion {
 public:
  static constexpr std::uint64_t free_bytes = std::uint64_t{256} << 20;
  static constexpr std::uint64_t most_ratio = 1000;

  /// Throws unless `bytes` more may come out of a layer, counted from the outside.
  void check(std::size_t layer, std::uint64_t bytes) const;
  void add(std::size_t layer, std::uint64_t bytes);

  /// How much of the file has been read. That is not its size, so that a large bomb is refused as soon as a small one.
  std::uint64_t packed_bytes = 0;

 private:
  std::array<std::uint64_t, most_layers> unpacked_bytes_{};
};

/// What one layer may unpack.
struct ExpansionShare {
  std::shared_ptr<Expansion> expansion = std::make_shared<Expansion>();
  std::size_t layer = 0;

  void check(std::uint64_t bytes) const { expansion->check(layer, bytes); }
  void add(std::uint64_t bytes) const { expansion->add(layer, bytes); }
  std::unique_ptr<Input> meter(std::unique_ptr<Input> unpacked) const;
  ExpansionShare inner() const { return {expansion, layer + 1}; }
};

}  // namespace landfall
