#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "rows/column.h"

namespace landfall::xlsx {

/// What a cell's number format says about the meaning of its number. Rounding, grouping and units say nothing.
struct NumberFormat {
  enum class Kind { number, padded, date, timestamp, time, duration };

  static NumberFormat built_in(std::uint64_t id);
  static NumberFormat of_code(std::string_view code);

  Kind kind = Kind::number;
  bool is_text = false;  ///< The cell was marked as text on purpose.
  std::string padding;   ///< A zero for each digit, and what stands between them: "00000-0000".
};

/// Replaces a stored number by the value that it stands for, and returns its kind; nothing if it is no number.
std::optional<CellKind> spell_number(std::string& text, const NumberFormat& format, bool counts_from_1904);

}  // namespace landfall::xlsx
