#include "definition/parameters.h"

#include <fmt/format.h>

#include <ranges>

#include "base/error.h"
#include "base/text.h"
#include "definition/time_pattern.h"

namespace landfall {
namespace {

Error unknown_parameter(std::string_view name, const Parameters& parameters) {
  std::vector<std::string> known(std::from_range, std::views::keys(parameters.values));
  known.insert(known.end(), {"yyyyMMdd", "yyyy-MM-dd", "timestamp"});
  return {Fault::usage, "definition.unknown_parameter", fmt::format("There is no parameter {}.", excerpt(name)),
          suggest(name, known) + " Times are made of yyyy yy MM dd HH mm ss; give your own with --param NAME=VALUE."};
}

}  // namespace

std::string substitute(std::string_view text, const std::function<std::string(std::string_view name)>& value_of) {
  std::string result;
  for (std::size_t start = 0; (start = text.find("${")) != std::string_view::npos;) {
    if (start > 0 && text[start - 1] == '$') {
      result.append(text.substr(0, start)).append("{");
      text.remove_prefix(start + 2);
      continue;
    }
    const std::size_t end = text.find('}', start);
    if (end == std::string_view::npos) {
      throw Error(Fault::usage, "definition.unknown_parameter", "A \"${\" is never closed.",
                  "Add the \"}\", or write \"$${\" for the characters themselves.");
    }
    result.append(text.substr(0, start)).append(value_of(text.substr(start + 2, end - start - 2)));
    text.remove_prefix(end + 1);
  }
  return result.append(text);
}

std::string expand(std::string_view text, const Parameters& parameters,
                   const std::function<std::string(std::string_view)>& escape) {
  return substitute(text, [&](std::string_view name) {
    std::string value;
    if (const auto named = parameters.values.find(name); named != parameters.values.end()) {
      value = named->second;
    } else if (const auto pattern = TimePattern::parse(name)) {
      if (name.contains("yy") && name.contains("mm") && !name.contains("MM")) {
        throw Error(Fault::usage, "definition.unknown_parameter",
                    fmt::format("{} has a year and minutes, but no month.", excerpt(name)),
                    "Write MM for the month; mm is the minute.");
      }
      value = pattern->format(parameters.at, parameters.zone);
    } else {
      throw unknown_parameter(name, parameters);
    }
    return escape ? escape(value) : value;
  });
}

std::vector<std::string> parameter_names(std::string_view text) {
  std::vector<std::string> names;
  substitute(text, [&](std::string_view name) { return names.emplace_back(name); });
  return names;
}

}  // namespace landfall
