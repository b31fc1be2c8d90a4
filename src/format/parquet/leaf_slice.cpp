#include "format/parquet/leaf_slice.h"

#include <utility>

#include "format/typed/to_column.h"

namespace landfall {
namespace {

using Shape = ParquetField::Shape;

Error levels_disagree() { return damaged_file("Parquet", "the parts of a nested column do not fit together"); }

/// Rebuilds nested values from levels. A field's first leaf tells whether it is there and how often it repeats.
class Assembler {
 public:
  Assembler(const ParquetSchema& schema, const ParquetField& column, std::span<const LeafSlice> slices)
      : schema_(schema), column_(column), slices_(slices), cursors_(column.end_leaf - column.first_leaf) {}

  DecodedColumn run(std::size_t rows) && {
    for (std::size_t row = 0; row < rows; ++row) {
      write(column_);
      for (std::size_t leaf = column_.first_leaf; leaf < column_.end_leaf; ++leaf) {
        if (next_repetition(leaf) != 0) throw levels_disagree();
      }
    }
    return std::move(writer_).finish();
  }

 private:
  struct Cursor {
    std::size_t level = 0;
    std::size_t value = 0;
  };

  Cursor& cursor(std::size_t leaf) { return cursors_[leaf - column_.first_leaf]; }

  std::int16_t next_definition(std::size_t leaf) {
    const std::vector<std::int16_t>& levels = slices_[leaf].definitions;
    if (levels.empty()) return 0;
    if (cursor(leaf).level >= levels.size()) throw levels_disagree();
    return levels[cursor(leaf).level];
  }

  std::int16_t next_repetition(std::size_t leaf) {
    const std::vector<std::int16_t>& levels = slices_[leaf].repetitions;
    return cursor(leaf).level < levels.size() ? levels[cursor(leaf).level] : 0;
  }

  /// A NULL or an empty list takes one level, the same, in each of its leaves.
  void skip_gap(const ParquetField& field, std::int16_t definition) {
    for (std::size_t leaf = field.first_leaf; leaf < field.end_leaf; ++leaf) {
      if (next_definition(leaf) != definition) throw levels_disagree();
      ++cursor(leaf).level;
    }
  }

  void write(const ParquetField& field) {
    const std::size_t leaf = field.first_leaf;
    const std::int16_t definition = next_definition(leaf);
    if (definition < field.defined) {
      skip_gap(field, definition);
      writer_.null();
    } else if (field.shape == Shape::leaf) {
      if (cursor(leaf).value >= slices_[leaf].values.count()) throw levels_disagree();
      ++cursor(leaf).level;
      writer_.stored(schema_.leaves[leaf], slices_[leaf].values, cursor(leaf).value++);
    } else if (field.shape == Shape::record) {
      writer_.open('{');
      for (const ParquetField& child : field.children) {
        writer_.key(child.key);
        write(child);
      }
      writer_.close('}');
    } else {
      writer_.open(field.shape == Shape::map ? '{' : '[');
      definition == field.defined ? skip_gap(field, definition) : write_entries(field);
      writer_.close(field.shape == Shape::map ? '}' : ']');
    }
  }

  void write_entries(const ParquetField& field) {
    do {
      if (field.shape == Shape::map) {
        const std::size_t key = writer_.begin_key();
        write(field.children.front());
        writer_.end_key(key);
      }
      write(field.children.back());
    } while (next_repetition(field.first_leaf) == field.repeated);
  }

  const ParquetSchema& schema_;
  const ParquetField& column_;
  std::span<const LeafSlice> slices_;
  std::vector<Cursor> cursors_;
  CellWriter writer_;
};

}  // namespace

DecodedColumn assemble(const ParquetSchema& schema, const ParquetField& column, std::span<LeafSlice> slices,
                       std::size_t rows) {
  if (column.shape != Shape::leaf) {
    for (std::size_t leaf = column.first_leaf; leaf < column.end_leaf; ++leaf) {
      StoredValues& values = slices[leaf].values;
      if (schema.leaves[leaf].kind == Meaning::Kind::text && !values.is_text) values.check_text();
    }
    return Assembler(schema, column, slices).run(rows);
  }
  LeafSlice& slice = slices[column.first_leaf];
  // The levels of a column that is not nested are 0 and 1.
  std::vector<std::uint8_t> present;
  if (slice.values.count() < rows) present.assign(slice.definitions.begin(), slice.definitions.end());
  return to_column(schema.leaves[column.first_leaf], std::move(slice.values), present);
}

}  // namespace landfall
