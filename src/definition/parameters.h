#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "base/time.h"

namespace landfall {

/// What `${...}` stands for: named values, and time patterns counted from `at`.
struct Parameters {
  Instant at;
  const std::chrono::time_zone* zone = nullptr;  ///< Null is UTC.
  std::map<std::string, std::string, std::less<>> values;
};

/// Fills in every `${...}`; `$${` is a literal `${`. An unknown name is a usage error. `escape`, if given, is
/// applied to each value that is put in.
std::string expand(std::string_view text, const Parameters& parameters,
                   const std::function<std::string(std::string_view)>& escape = {});

/// Replaces each `${name}` with what `value_of` gives.
std::string substitute(std::string_view text, const std::function<std::string(std::string_view name)>& value_of);

/// What stands inside each `${...}`.
std::vector<std::string> parameter_names(std::string_view text);

}  // namespace landfall
