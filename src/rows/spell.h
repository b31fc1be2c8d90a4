#pragma once

#include <cstddef>

#include "rows/column.h"

namespace landfall {

/// Typed values as text that reads back as the same values, in `literal` cells: ISO dates and times, decimals at
/// their scale, and the shortest exact doubles ("NaN", "Infinity" and "-Infinity" among them).
TextColumn spell(const TypedColumn& column, std::size_t rows);

/// The column as it is, or spelled.
TextColumn as_text(const Column& column, std::size_t rows);

}  // namespace landfall
