#include "run/plan/name_rules.h"

#include <strings.h>

#include <algorithm>
#include <array>

#include "base/path.h"

namespace landfall {
namespace {

bool has_ending(std::string_view name, std::string_view ending) {
  return name.size() >= ending.size() && strncasecmp(name.end() - ending.size(), ending.begin(), ending.size()) == 0;
}

}  // namespace

NameRules::NameRules(const Task& task) {
  std::vector<std::string> templates = {task.source.wait_for, task.source.control_file};
  for (const TargetOptions::Marker& marker : task.target.markers) templates.push_back(marker.name);
  for (const std::string& text : templates) {
    const std::string pattern = template_glob(text, "*");
    if (!pattern.empty() && base_name(pattern) != "*") markers_.emplace_back(base_name(pattern));
  }
}

std::string_view NameRules::classify(std::string_view name) const {
  constexpr std::array<std::string_view, 6> in_flight = {".part",    ".filepart",   ".tmp",
                                                         ".partial", ".crdownload", "._COPYING_"};
  const std::size_t dot = name.rfind('.');
  if (name.starts_with('.') || name.starts_with("~$") || name == "Thumbs.db" || name == "desktop.ini") return "hidden";
  if (dot != std::string_view::npos && std::ranges::any_of(in_flight, [&](std::string_view ending) {
        return ending.size() == name.size() - dot && has_ending(name, ending);
      })) {
    return "still being written, by its name";
  }
  // Hadoop skips every name that starts with an underscore, but _orders.csv is surely data.
  if (name.starts_with('_') && dot == std::string_view::npos) return "a marker";
  if (std::ranges::any_of(markers_, [&](const Glob& marker) { return marker.matches(name); })) return "a marker";
  return "";
}

std::string_view NameRules::why_not_data(std::string_view name, std::string_view asked) const {
  const std::string_view reason = classify(name);
  return !reason.empty() && !asked.empty() && classify(asked) == reason ? "" : reason;
}

bool is_private_folder(std::string_view name) {
  constexpr std::array<std::string_view, 5> known = {"_temporary", "_delta_log", "_spark_metadata", "__MACOSX",
                                                     "lost+found"};
  return name.starts_with('.') || std::ranges::contains(known, name);
}

}  // namespace landfall
