#pragma once

#include <limits>

#include "target/table/warehouse.h"

namespace landfall {

/// A user's column of integers that holds less than a bigint.
template <class Integer>
CatalogColumn narrow_integer() {
  return {.type = {TypeKind::bigint},
          .limits = {.least = std::numeric_limits<Integer>::min(), .most = std::numeric_limits<Integer>::max()}};
}

}  // namespace landfall
