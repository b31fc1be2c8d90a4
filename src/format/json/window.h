#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "base/error.h"
#include "bytes/buffer.h"
#include "bytes/stream.h"
#include "format/json/chunk.h"

namespace landfall::json {

/// The unread part of a stream of JSON, from which values are skipped or cut whole.
class Window {
 public:
  explicit Window(std::unique_ptr<Input> text);

  /// What is held, starting with at least a sample of the file. Valid until the next call that is not const.
  std::string_view held() const { return bytes_.view().substr(at_); }
  bool holds_all() const { return ended_; }
  std::uint64_t line() const { return line_; }

  /// Passes spaces and says whether anything follows them.
  bool has_more();
  /// Passes spaces, and then `c` if it comes next.
  bool take(char c);
  /// As `take`, but anything else is an error that says what was `expected`.
  void expect(char c, std::string_view expected);
  std::string take_key();
  /// Checks only that its brackets and quotes pair up, and holds little of it at a time.
  void skip_value();

  /// Cuts the next records. Elements stop before the bracket that ends their array.
  Chunk take_chunk(Chunk::Layout layout);

  Error unexpected(std::string_view expected) const;

 private:
  bool read_more();
  void advance(std::size_t count);
  std::size_t string_size();
  std::size_t lines_size();
  std::size_t values_size(bool in_array);
  void check_row_size(std::size_t size) const;

  std::unique_ptr<Input> input_;
  Buffer bytes_;
  std::size_t at_ = 0;
  std::uint64_t line_ = 1;
  bool ended_ = false;
};

}  // namespace landfall::json
