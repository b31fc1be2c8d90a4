#include "shape/binding.h"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "rows/names.h"

namespace landfall {
namespace {

/// The key of a repeat or of a blank name ends in a space, as no folded name does.
std::string key_of(const std::string& folded, std::size_t repeat) {
  return repeat == 1 && !folded.empty() ? folded : fmt::format("{} #{} ", folded, repeat);
}

std::string folded_name_in(const std::string& key) { return key.ends_with(' ') ? key.substr(0, key.rfind(" #")) : key; }

}  // namespace

std::vector<std::string> column_keys(std::span<const std::string> names) {
  std::unordered_map<std::string, std::size_t> repeats;
  std::vector<std::string> keys;
  keys.reserve(names.size());
  for (const std::string& name : names) {
    const std::string folded = fold_name(name);
    keys.push_back(key_of(folded, ++repeats[folded]));
  }
  return keys;
}

std::vector<std::string> source_names(std::span<const TargetColumn> columns) {
  std::vector<std::string> names(columns.size());
  std::ranges::transform(columns, names.begin(), &TargetColumn::source_name);
  return names;
}

ColumnBinder::ColumnBinder(std::span<const TargetColumn> existing) : columns_(existing.begin(), existing.end()) {
  for (std::size_t place = 0; place < existing.size(); ++place) {
    const TargetColumn& column = existing[place];
    index_.add(column.source_name, folded_name_in(column.key));
    keys_.insert(column.key);
    if (column.rigid || column.is_users) rigid_by_snake_case_.try_emplace(snake_case(column.source_name), place);
  }
}

Partners ColumnBinder::match(std::span<const std::string> names) const {
  Partners places = index_.match(names);
  if (rigid_by_snake_case_.empty() || !std::ranges::contains(places, std::optional<std::size_t>())) return places;

  // Whoever made these columns could not store which source name each is for.
  std::vector<bool> taken(columns_.size());
  for (const auto& place : places) {
    if (place) taken[*place] = true;
  }
  const auto table_names = table_column_names(names, {}, std::numeric_limits<std::size_t>::max());
  for (std::size_t index = 0; index < names.size(); ++index) {
    const auto found = rigid_by_snake_case_.find(table_names[index]);
    if (!places[index] && found != rigid_by_snake_case_.end() && !taken[found->second]) places[index] = found->second;
  }
  return places;
}

std::size_t ColumnBinder::add(const std::string& name) {
  const std::string folded = fold_name(name);
  std::string key;
  do {
    key = key_of(folded, ++repeats_[folded]);
  } while (!keys_.insert(key).second);
  index_.add(name, folded);
  columns_.push_back({.source_name = name, .key = std::move(key)});
  return columns_.size() - 1;
}

}  // namespace landfall
