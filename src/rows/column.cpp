#include "rows/column.h"

#include <utility>

namespace landfall {

TextColumn TextBuilder::finish() && {
  struct Storage {
    Buffer block;
    std::vector<Cell> cells;
  };
  block_.reserve(block_.size());  // Even a block of no bytes has its padding.
  auto storage = std::make_shared<const Storage>(std::move(block_), std::move(cells_));
  return {storage->block.data(), storage->cells.data(), 1, storage};
}

TextColumn constant_column(std::string_view text, CellKind kind) {
  TextBuilder builder;
  builder.add(text, kind);
  TextColumn column = std::move(builder).finish();
  column.stride = 0;
  return column;
}

}  // namespace landfall
