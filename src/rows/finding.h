#pragma once

#include <optional>

#include "rows/evidence.h"

namespace landfall {

/// What a column's values are, once it is settled how to read them.
struct Finding {
  Family family = Family::none;  ///< `none` while there is no value.
  Reading reading;
  bool ambiguous = false;    ///< Another reading is as good, and gives other values.
  bool has_misfits = false;  ///< Some values are not of the expected family.
  trait::Set traits = 0;
  Digits digits;
  std::optional<Type> stated;
  shown::Set shows = 0;         ///< By its own values, or by the other columns that settled it.
  shown::Set contested_by = 0;  ///< The reading that was passed over, if none of its own values rules that out.
  bool is_contested = false;    ///< It is ambiguous because the column has shown the other reading.
  bool is_loose_key = false;    ///< It is a key, and has numbers for which `is_loose_number` holds.

  bool has(trait::Set any) const { return (traits & any) != 0; }
  /// Makes it ambiguous if it was read against what the column has shown in other files.
  void hold_to(shown::Set elsewhere);
  /// Adds another file's values. The reading stays this one's.
  void merge(const Finding& other);
};

/// Whether a number can be spelled in several ways, as 1.1 and 1.10, which as keys may well be different things.
constexpr bool is_loose_number(trait::Set traits) {
  return (traits & (trait::mark | trait::exponent | trait::grouped)) != 0;
}

/// What the rest of a file says about a column that has two readings.
struct FileHabits {
  char delimiter = 0;
  bool is_mixed = false;  ///< It is an archive of unlike members, and one says nothing about another.
  bool point = false;
  bool comma = false;
  bool day_first = false;
  bool month_first = false;

  /// Notes what a column settles by itself.
  void learn(const Evidence& evidence, Expectation expected);
};

Finding judge(const Evidence& evidence, Expectation expected, const FileHabits& habits);

/// The type for an open column. A decimal has room for `spare_digits` more than it needs.
Type type_for(const Finding& finding, int spare_digits = 0);

/// Whether values that were judged as an open column are all of the family of `type`, as it stands or widened.
bool is_of_family(const Finding& finding, Type type);

/// The narrowest type of the same family that holds both, or the nearest to that.
Type widened(Type type, const Finding& finding);

/// Whether `type` is sure to hold every value. If not, only converting them tells.
bool surely_holds(Type type, const Finding& finding);

}  // namespace landfall
