#pragma once

#include <cstddef>
#include <cstdint>

#include "rows/column.h"

namespace landfall {

/// Typed values as text that reads back as the same values, in `literal` cells: ISO dates and times, decimals at
/// their scale, and the shortest exact doubles ("NaN", "Infinity" and "-Infinity" among them).
TextColumn spell(const TypedColumn& column, std::size_t rows);

/// The column as it is, or spelled.
TextColumn as_text(const Column& column, std::size_t rows);

/// Each function below spells one value at `out` and returns its end. It may scribble on this many bytes from `out`.
constexpr std::size_t spelling_room = 64;

char* spell_integer(char* out, std::int64_t value);
/// `unscaled` over ten to the `scale`, which is 0 to 38: "-0.0300".
char* spell_decimal(char* out, __int128 unscaled, int scale);
/// As Python does: "1.0", "0.1", "1e+16".
char* spell_real(char* out, double value);
/// Days since 1970 as "2031-07-01". Far years are astronomical and take the digits they need: "-0044", "10000".
char* spell_date(char* out, std::int64_t days);
/// "06:30:00", then three, six or nine more digits if it takes them. `seconds` is less than 100 hours.
char* spell_time(char* out, std::uint32_t seconds, std::uint32_t nanoseconds);
/// Time since 1970 as "2031-07-01T06:30:00.250", with "+00:00" after it if `utc`.
char* spell_timestamp(char* out, std::int64_t seconds, std::uint32_t nanoseconds, bool utc);

/// One value of a column, which is not NULL.
char* spell_value(char* out, const TypedColumn& column, std::size_t row);

}  // namespace landfall
