#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>

#include "rows/column.h"
#include "rows/conventions.h"
#include "rows/shown.h"

namespace landfall {

/// The most digits that any of some numbers has. Counts stop at 255.
struct Digits {
  std::uint8_t whole = 0;
  std::uint8_t scale = 0;
  std::uint8_t needed_scale = 0;  ///< Without trailing zeros.

  void merge(Digits other);
  bool operator==(const Digits&) const = default;
};

/// The wider of two types that formats state, where either does.
std::optional<Type> wider_stated(std::optional<Type> one, std::optional<Type> other);

/// What all of a column's values could be. What `judge` makes of it does not depend on how rows were split.
struct Evidence {
  /// One way to read the values.
  struct Candidate {
    /// How many values it cannot read. For an open column any count rules it out, and the rest means nothing.
    std::uint32_t misfits = 0;
    trait::Set traits = 0;
  };

  trait::Set traits = 0;
  Candidate boolean;
  Candidate json;
  std::array<Candidate, 2> numbers;  ///< With a point, and with a comma.
  std::array<Digits, 2> digits;
  std::array<Candidate, 2> times;  ///< By DateOrder.
  std::optional<Type> stated;      ///< By the format.
  shown::Set shows = 0;            ///< It means nothing for an open column that must be text.

  void merge(const Evidence& other);
};

/// Looks at an open column only until it must be text. Otherwise it looks at every value as the expected family, and
/// counts those that are not.
Evidence observe(const Column& column, std::size_t rows, Expectation expected, const Conventions& conventions);

}  // namespace landfall
