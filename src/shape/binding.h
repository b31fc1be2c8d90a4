#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "shape/name_index.h"
#include "shape/shaper.h"

namespace landfall {

std::vector<std::string> source_names(std::span<const TargetColumn> columns);

/// A target's columns, and which of them a file's columns go to.
class ColumnBinder {
 public:
  explicit ColumnBinder(std::span<const TargetColumn> existing);

  Partners match(std::span<const std::string> names) const;
  /// Adds an open column, and gives its place.
  std::size_t add(const std::string& name);

  const std::vector<TargetColumn>& columns() const { return columns_; }

 private:
  std::vector<TargetColumn> columns_;
  NameIndex index_;
  std::unordered_set<std::string> keys_;
  std::unordered_map<std::string, std::size_t> repeats_;
  std::unordered_map<std::string, std::size_t> rigid_by_snake_case_;
};

}  // namespace landfall
