#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "rows/expectation.h"

namespace landfall {

/// A value as JSON text on one line. Nothing for delimited text that is not valid JSON.
std::optional<std::string> read_json(std::string_view text, CellKind kind, Expectation expected);

/// Whether JSON text has the escape for NUL.
bool json_has_nul(std::string_view text);

}  // namespace landfall
