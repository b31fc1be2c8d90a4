#include "shape/source_columns.h"

#include <fmt/format.h>

#include <numeric>
#include <unordered_set>

#include "rows/names.h"
#include "shape/complaints.h"

namespace landfall {
namespace {

bool is_the_rest(const Field& field) { return field.name == "*"; }

void apply_fields(const std::vector<Field>& fields, SourceColumns& columns) {
  const ColumnFinder finder(columns.names);
  const auto source_of = [&](const Field& field) {
    return field.value ? std::nullopt : finder.find(field.from.empty() ? field.name : field.from);
  };
  std::vector<bool> taken(columns.names.size());
  std::unordered_set<std::string> given_names;
  for (const Field& field : fields) {
    if (is_the_rest(field)) continue;
    if (const auto source = source_of(field)) taken[*source] = true;
    given_names.insert(fold_name(field.name));
  }
  const auto add_the_rest = [&] {
    for (std::size_t source = 0; source < taken.size(); ++source) {
      if (taken[source]) continue;
      std::string name = columns.names[source];
      for (int number = 2; given_names.contains(fold_name(name)); ++number) {
        name = fmt::format("{}_{}", columns.names[source], number);
      }
      columns.chosen.push_back({.source = source});
      columns.chosen_names.push_back(std::move(name));
    }
  };
  if (fields.empty()) add_the_rest();
  for (const Field& field : fields) {
    if (is_the_rest(field)) {
      add_the_rest();
    } else {
      columns.chosen.push_back({source_of(field), &field, field.type});
      columns.chosen_names.push_back(field.name);
    }
  }
}

/// An entry that names a column as it leaves beats a cast in `fields`, which beats one that names only its source.
void apply_declarations(const ReadOptions& read, SourceColumns& columns) {
  if (read.columns.empty()) return;
  const ColumnFinder sources(columns.names);
  const ColumnFinder results(columns.chosen_names);
  for (const auto& [name, type] : read.columns) {
    const auto source = sources.find(name);
    const auto result = results.find(name);
    for (ChosenColumn& column : columns.chosen) {
      if (source && column.source == source && !column.declared) column.declared = type;
    }
    if (result) columns.chosen[*result].declared = type;
    columns.uses_declaration.push_back(source || result);
  }
}

}  // namespace

SourceColumns::SourceColumns(std::vector<std::string> source_names, bool keys, const Task& task)
    : names(std::move(source_names)), are_keys(keys), index(names) {
  apply_fields(task.fields, *this);
  apply_declarations(task.read, *this);
}

Partners SourceColumns::places_of(const SourceColumns& part) const {
  if (&part != this) return index.match(part.names, are_keys && part.are_keys);
  Partners same(names.size());
  std::ranges::iota(same, std::size_t{0});
  return same;
}

SharedColumns SourceColumnsCache::get(const std::vector<std::string>& names, bool are_keys) {
  if (names.size() > most_columns) throw too_many_columns();
  auto& known = known_[are_keys ? 1 : 0];
  std::unique_lock lock(mutex_);
  if (const auto found = known.find(names); found != known.end()) return found->second;
  lock.unlock();
  auto columns = std::make_shared<const SourceColumns>(names, are_keys, task_);
  lock.lock();
  // Each batch of sparse JSON may have keys of its own.
  constexpr std::size_t most_known = 64;
  if (known.size() == most_known) known.clear();
  return known.try_emplace(names, std::move(columns)).first->second;
}

SharedColumns SourceColumnsCache::unite(const SharedColumns& first, const SharedColumns& second) {
  if (!first || first == second) return second;
  std::vector<std::string> names = first->names;
  const Partners places = first->places_of(*second);
  for (std::size_t index = 0; index < places.size(); ++index) {
    if (!places[index]) names.push_back(second->names[index]);
  }
  return names.size() == first->names.size() ? first : get(names, first->are_keys && second->are_keys);
}

}  // namespace landfall
