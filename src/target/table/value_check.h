#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include "rows/column.h"
#include "target/table/warehouse.h"

namespace landfall {

struct UnfitValue {
  std::size_t row = 0;
  std::string cause;
  std::string remedy;
};

/// The first of `rows` values that the column would refuse, round or cut.
std::optional<UnfitValue> find_unfit(const Column& values, std::size_t rows, const CatalogColumn& column);

}  // namespace landfall
