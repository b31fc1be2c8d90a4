#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string_view>
#include <variant>
#include <vector>

#include "bytes/buffer.h"
#include "definition/column_type.h"

namespace landfall {

/// What a format says about a value, which bounds the types that it may be read as.
enum class CellKind : std::uint32_t {
  null,
  untyped,  ///< From delimited text, quoted or not: it may be of any type.
  string,   ///< The format calls it a string: text, or a date or time, but never a number or a boolean.
  literal,  ///< A number with a point as its mark, `true`, `false`, or an ISO date or time.
  json,     ///< A nested value, as JSON text.
};

constexpr std::size_t most_field_bytes = std::size_t{64} << 20;
constexpr std::size_t most_row_bytes = std::size_t{128} << 20;
constexpr std::size_t most_columns = 16384;
constexpr std::size_t most_nesting = 256;

/// A value's text within its block: valid UTF-8, with quotes and escapes already undone.
struct Cell {
  std::uint32_t offset;
  std::uint32_t size : 28;
  CellKind kind : 3;
  /// A promise of no comma, double quote, backslash or control character, where a producer knows it for free.
  std::uint32_t plain : 1;
};

/// Values as spans of text. Buffer::padding bytes may be read past any of them.
struct TextColumn {
  const char* block = nullptr;
  const Cell* cells = nullptr;
  std::size_t stride = 1;  ///< Cells from one row to the next; 0 for a constant.
  std::shared_ptr<const void> owner;

  const Cell& cell(std::size_t row) const { return cells[row * stride]; }
  bool is_null(std::size_t row) const { return cell(row).kind == CellKind::null; }
  std::string_view text(std::size_t row) const { return {block + cell(row).offset, cell(row).size}; }
};

/// Fixed-width values, laid out as Arrow does but for a byte to each boolean: int64 for bigint, __int128 for
/// decimal, double, int32 days and int64 microseconds since 1970. Text and JSON are always a TextColumn.
struct TypedColumn {
  Type type;
  const void* values = nullptr;
  const std::uint8_t* validity = nullptr;  ///< A set bit for each value, lowest first; null when none is NULL.
  std::shared_ptr<const void> owner;

  bool is_null(std::size_t row) const { return validity != nullptr && ((validity[row / 8] >> (row % 8)) & 1) == 0; }
  template <class Value>
  const Value* as() const {
    return static_cast<const Value*>(values);
  }
};

/// How wide a value of a TypedColumn is.
constexpr std::size_t value_bytes(TypeKind kind) {
  switch (kind) {
    case TypeKind::boolean:
      return 1;
    case TypeKind::date:
      return 4;
    case TypeKind::decimal:
      return 16;
    default:
      return 8;
  }
}

using Column = std::variant<TextColumn, TypedColumn>;

/// Collects copies of values into a TextColumn.
class TextBuilder {
 public:
  void add(std::string_view text, CellKind kind, bool plain = false) {
    cells_.push_back(
        Cell{static_cast<std::uint32_t>(block_.size()), static_cast<std::uint32_t>(text.size()), kind, plain});
    block_.append(text);
  }
  void add_null() { cells_.push_back(Cell{0, 0, CellKind::null, 1}); }
  std::size_t rows() const { return cells_.size(); }
  std::size_t bytes() const { return block_.size(); }
  TextColumn finish() &&;

 private:
  Buffer block_;
  std::vector<Cell> cells_;
};

/// The same value, or NULL, in any number of rows.
TextColumn constant_column(std::string_view text, CellKind kind);

}  // namespace landfall
