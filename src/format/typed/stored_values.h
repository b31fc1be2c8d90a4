#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <string_view>

#include "bytes/buffer.h"
#include "rows/column.h"

namespace landfall {

/// Consecutive values of a column as its file stores them, without the NULLs.
struct StoredValues {
  enum class Layout : std::uint8_t { boolean, int32, int64, int128, float32, float64, bytes };

  explicit StoredValues(Layout layout) : layout(layout) {}

  std::size_t width() const {
    constexpr std::uint8_t widths[] = {1, 4, 8, 16, 4, 8, sizeof(Cell)};
    return widths[static_cast<int>(layout)];
  }
  std::size_t count() const { return fixed.size() / width(); }

  template <class Value>
  const Value* as() const {
    return reinterpret_cast<const Value*>(fixed.data());
  }
  /// Makes room for more values, which the caller fills in.
  template <class Value>
  Value* extend(std::size_t more) {
    fixed.resize(fixed.size() + more * sizeof(Value));
    return reinterpret_cast<Value*>(fixed.data() + fixed.size()) - more;
  }

  template <class Value>
  void add(Value value) {
    *extend<Value>(1) = value;
  }

  std::string_view bytes(std::size_t index) const {
    return {block->data() + as<Cell>()[index].offset, as<Cell>()[index].size};
  }
  void add_bytes(std::string_view value) {
    add(cell_at(block->size(), value.size()));
    block->append(value);
  }

  /// Throws if a value, or a block, is past its limit.
  static Cell cell_at(std::size_t offset, std::size_t size, CellKind kind = CellKind::string) {
    if (size > most_field_bytes || offset > most_block_bytes) [[unlikely]]
      throw_too_large(size);
    return Cell{static_cast<std::uint32_t>(offset), static_cast<std::uint32_t>(size), kind, 0};
  }

  /// Sets `is_text` if every value is UTF-8, and then marks those that are `plain`.
  void check_text();

  Layout layout;
  Buffer fixed;  ///< The values, or for `bytes` a `string` Cell for each.
  /// What Cells point into. Bytes between the values are ASCII. It may be a dictionary that other batches share.
  std::shared_ptr<Buffer> block = layout == Layout::bytes ? std::make_shared<Buffer>() : nullptr;
  bool is_text = false;

 private:
  static constexpr std::size_t most_block_bytes = std::size_t{1} << 31;
  [[noreturn]] static void throw_too_large(std::size_t size);
};

}  // namespace landfall
