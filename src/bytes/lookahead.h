#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string_view>

#include "bytes/buffer.h"
#include "bytes/stream.h"

namespace landfall {

/// An Input whose next bytes can be looked at before they are taken. Once those are gone, reads go straight through.
class Lookahead final : public Input {
 public:
  /// When `peek` has to read, it asks for at least `step` bytes.
  explicit Lookahead(std::unique_ptr<Input> source, std::size_t step = 0) : source_(std::move(source)), step_(step) {}

  /// All that is held: at least `least` bytes, or fewer only at the end. Valid until the next `peek`.
  std::string_view peek(std::size_t least);
  /// Drops bytes that `peek` has shown.
  void skip(std::size_t count) { taken_ += count; }

  std::size_t read(std::span<char> into) override;

 private:
  std::unique_ptr<Input> source_;
  std::size_t step_;
  Buffer held_;
  std::size_t taken_ = 0;
  bool ended_ = false;
};

}  // namespace landfall
