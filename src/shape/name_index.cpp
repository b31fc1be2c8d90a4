#include "shape/name_index.h"

#include <algorithm>

#include <limits>

#include "rows/names.h"

namespace landfall {

NameIndex::NameIndex(std::span<const std::string> names) {
  for (const std::string& name : names) add(name, fold_name(name));
}

void NameIndex::add(const std::string& name, const std::string& folded) {
  // A repeat that was numbered for show, as "stop_2", is not what a file's own "stop_2" means.
  if (fold_name(name) == folded) by_spelling_[name].push_back(size_);
  by_folded_[folded].push_back(size_++);
}

Partners NameIndex::match(std::span<const std::string> names, bool same_spelling_only) const {
  Partners partners(names.size());
  std::vector<bool> taken(size_);
  std::unordered_map<const void*, std::size_t> tried;
  const auto take = [&](const Places& places, const std::string& name) -> std::optional<std::size_t> {
    const auto found = places.find(name);
    if (found == places.end()) return std::nullopt;
    for (std::size_t& next = tried[&*found]; next < found->second.size(); ++next) {
      if (const std::size_t place = found->second[next]; !taken[place]) {
        taken[place] = true;
        return place;
      }
    }
    return std::nullopt;
  };
  for (std::size_t index = 0; index < names.size(); ++index) partners[index] = take(by_spelling_, names[index]);
  for (std::size_t index = 0; index < names.size() && !same_spelling_only; ++index) {
    if (!partners[index]) partners[index] = take(by_folded_, fold_name(names[index]));
  }
  return partners;
}

ColumnFinder::ColumnFinder(std::span<const std::string> names) {
  for (std::size_t index = 0; index < names.size(); ++index) {
    by_spelling_.try_emplace(names[index], index);
    by_likeness_.try_emplace(fold_name(names[index]), index);
  }
  const auto table_names = table_column_names(names, {}, std::numeric_limits<std::size_t>::max());
  for (std::size_t index = 0; index < names.size(); ++index) by_likeness_.try_emplace(table_names[index], index);
}

std::optional<std::size_t> ColumnFinder::find(const std::string& name) const {
  if (const auto same = by_spelling_.find(name); same != by_spelling_.end()) return same->second;
  const auto alike = by_likeness_.find(fold_name(name));
  return alike == by_likeness_.end() ? std::nullopt : std::optional(alike->second);
}

std::optional<std::size_t> find_table_column(const std::string& name, std::span<const std::string> sources,
                                             std::span<const std::string> columns) {
  // The table's own name comes first, so that a later file's column of that name cannot become the key.
  if (const auto same = std::ranges::find(columns, name); same != columns.end()) return same - columns.begin();
  return ColumnFinder(sources).find(name).or_else([&] { return ColumnFinder(columns).find(name); }).or_else([&] {
    return ColumnFinder(columns).find(snake_case(name));
  });
}

}  // namespace landfall
