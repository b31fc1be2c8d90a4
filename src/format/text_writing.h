#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <string_view>
#include <vector>

#include "bytes/buffer.h"
#include "rows/column.h"

/// What the text encoders share. Most values are short and plain, and are copied in steps of fixed size.
namespace landfall {

constexpr std::size_t short_text_bytes = 32;

/// Copies text that has padding after it, to where there is padding too, and returns the end of the copy.
inline char* put_short(char* out, const char* text, std::size_t size) {
  constexpr std::size_t half = short_text_bytes / 2;
  std::memcpy(out, text, half);
  if (size > half) std::memcpy(out + half, text + half, half);
  return out + size;
}

inline char* put_padded(char* out, std::string_view text) {
  if (text.size() <= short_text_bytes) [[likely]] {
    return put_short(out, text.data(), text.size());
  }
  return static_cast<char*>(std::memcpy(out, text.data(), text.size())) + text.size();
}

inline char* put(char* out, std::string_view text) { return out + text.copy(out, text.size()); }

/// A set of short, plain cells by kind and size, so that one look-up replaces several tests.
class ShortCells {
 public:
  ShortCells() = default;
  template <class Test>
  explicit ShortCells(const Test& includes) {
    for (const auto kind : {CellKind::null, CellKind::untyped, CellKind::string, CellKind::literal, CellKind::json}) {
      for (std::uint32_t size = 0; size <= short_text_bytes; ++size) {
        members_[index_of(Cell{0, size, kind, 1})] = includes(kind, size);
      }
    }
  }

  bool contains(Cell cell) const { return index_of(cell) < members_.size() && members_[index_of(cell)]; }

 private:
  static constexpr int flag_bits = 4;
  static std::uint32_t index_of(Cell cell) {
    return std::rotl(static_cast<std::uint32_t>(std::bit_cast<std::uint64_t>(cell) >> 32), flag_bits);
  }

  std::array<bool, (short_text_bytes + 1) << flag_bits> members_{};
};

/// Lets a loop write to a Buffer through a bare pointer, and check for room only once a row.
class Room {
 public:
  /// `row_bytes` is the most that a row of short values needs.
  Room(Buffer& buffer, std::size_t row_bytes) : buffer_(buffer), row_bytes_(row_bytes) {}

  char* start() {
    buffer_.reserve(buffer_.size());
    return buffer_.data() + buffer_.size();
  }
  /// Makes room for a row and `more` after `out`, which may move.
  char* ensure(char* out, std::size_t more = 0) {
    if (offset(out) + row_bytes_ + more <= buffer_.capacity()) [[likely]] {
      return out;
    }
    finish(out);
    buffer_.reserve(buffer_.size() + row_bytes_ + more);
    return buffer_.data() + buffer_.size();
  }
  std::size_t offset(const char* out) const { return out - buffer_.data(); }
  void finish(const char* out) { buffer_.resize(offset(out)); }

 private:
  Buffer& buffer_;
  std::size_t row_bytes_;
};

/// Rows `[first, last)` as text, with `first` as row 0.
std::vector<TextColumn> text_rows(std::span<const Column> columns, std::size_t first, std::size_t last);

/// Whether each row's cells follow one another in one block, as they do straight from the CSV reader.
bool lie_in_rows(std::span<const TextColumn> columns);

}  // namespace landfall
