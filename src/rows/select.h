#pragma once

#include <cstddef>
#include <vector>

#include "rows/column.h"

namespace landfall {

/// A column of just these rows.
Column select_rows(const Column& column, const std::vector<std::size_t>& rows);

}  // namespace landfall
