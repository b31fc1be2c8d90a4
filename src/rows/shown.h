#pragma once

#include <cstdint>

/// The decimal marks and orders of dates that a column's values have proved. Tables store these numbers.
namespace landfall::shown {

using Set = std::uint8_t;

enum : Set {
  point = 1,
  comma = 2,
  day_first = 4,
  month_first = 8,

  both_marks = point | comma,
  both_orders = day_first | month_first,
};

}  // namespace landfall::shown
