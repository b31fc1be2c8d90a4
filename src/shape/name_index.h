#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

namespace landfall {

/// For each of some names, the place of its partner among others, if it has one.
using Partners = std::vector<std::optional<std::size_t>>;

/// Pairs names one to one with known ones, repeats in their order.
class NameIndex {
 public:
  NameIndex() = default;
  explicit NameIndex(std::span<const std::string> names);

  /// `folded` is what it is found by where no spelling is the same.
  void add(const std::string& name, const std::string& folded);

  /// The same spelling comes first, so that "ref" and "Ref" never trade places.
  Partners match(std::span<const std::string> names, bool same_spelling_only = false) const;

 private:
  using Places = std::unordered_map<std::string, std::vector<std::size_t>>;
  Places by_spelling_;
  Places by_folded_;
  std::size_t size_ = 0;
};

/// Finds the column that a setting means: by its spelling, else ignoring case, else as a table would name it.
class ColumnFinder {
 public:
  explicit ColumnFinder(std::span<const std::string> names);
  std::optional<std::size_t> find(const std::string& name) const;

 private:
  std::unordered_map<std::string, std::size_t> by_spelling_;
  std::unordered_map<std::string, std::size_t> by_likeness_;
};

/// Finds the column that a setting of a table means, given each column's name in the files and in the table.
std::optional<std::size_t> find_table_column(const std::string& name, std::span<const std::string> sources,
                                             std::span<const std::string> columns);

}  // namespace landfall
