#pragma once

#include <cstdint>

/// Things that are true of a value. A column's traits are the union of its values'.
namespace landfall::trait {

using Set = std::uint32_t;

enum : Set {
  value = 1U << 0,      ///< It is neither NULL nor blank.
  blank = 1U << 1,      ///< It is empty, or only spaces.
  nested = 1U << 2,     ///< It is an object or an array.
  untyped = 1U << 3,    ///< It is from delimited text.
  respelled = 1U << 4,  ///< JSON spells this number or boolean another way.

  mark = 1U << 5,           ///< It has a decimal mark.
  exponent = 1U << 6,       ///< It has an exponent, or is a binary float.
  binary = 1U << 7,         ///< Only a double can hold it, or its digits were not counted.
  inexact = 1U << 8,        ///< A double would change it.
  beyond_int64 = 1U << 9,   ///< A bigint cannot hold its whole part.
  grouped = 1U << 10,       ///< It has thousands separators.
  point_groups = 1U << 11,  ///< Those are points.
  two_numbers = 1U << 12,   ///< Its one separator could be a decimal mark.
  code_like = 1U << 13,     ///< As "12E3" and "612 345 678": a number only beside one that is `number_like`.
  number_like = 1U << 14,   ///< It has a mark or a signed exponent.

  clock = 1U << 15,        ///< It has a time of day.
  zoned = 1U << 16,        ///< It has an offset from UTC.
  local = 1U << 17,        ///< It has none.
  year_last = 1U << 18,    ///< Its day and month are numbers before the year.
  two_dates = 1U << 19,    ///< Day first and month first give different dates.
  dotted_date = 1U << 20,  ///< They would, but it has points, which only those who put the day first write.
  short_year = 1U << 21,   ///< It would be a date if it had a century.
  nanoseconds = 1U << 22,  ///< It would be a timestamp if it stopped at microseconds.

  ledger_sign = 1U << 23,  ///< It is negative by brackets or a trailing minus.
  far_year = 1U << 24,     ///< It is a format's own date, outside the years that a spelled one may have.

  open_mark = 1U << 25,   ///< It is `two_numbers`, and no value of its column in the same batch settles that.
  open_order = 1U << 26,  ///< The same for `two_dates`.
};

}  // namespace landfall::trait
