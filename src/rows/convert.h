#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "rows/column.h"
#include "rows/conventions.h"

namespace landfall {

/// What to make of one file's values for one column.
struct Conversion {
  Type type;
  Authority authority = Authority::inferred;
  Reading reading;

  Expectation expectation() const { return {type.kind, authority}; }
  bool operator==(const Conversion&) const = default;
};

/// Rows, in order, whose values would have had to change. What a result holds for them means nothing.
using Misfits = std::vector<std::size_t>;

/// A TypedColumn of exactly that type, or a TextColumn for text and JSON.
Column convert(const Column& column, std::size_t rows, const Conversion& conversion, const Conventions& conventions,
               Misfits& misfits);

/// Numbers or booleans as JSON spells them, each with the digits that it had.
TextColumn respell_as_json(const TextColumn& column, std::size_t rows, const Conversion& conversion, Misfits& misfits);

/// Columns that are NULL in every row, in the form that `convert` gives. Any number of them share one's memory.
class NullColumns {
 public:
  explicit NullColumns(std::size_t rows) : rows_(rows) {}
  Column of_type(Type type);

 private:
  std::size_t rows_;
  std::shared_ptr<__int128[]> zeros_;
};

/// Finds values that have a NUL, or with `as_json` the escape for one.
void find_nul(const TextColumn& column, std::size_t rows, bool as_json, Misfits& misfits);

}  // namespace landfall
