#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "definition/task.h"
#include "shape/name_index.h"

namespace landfall {

/// A column as `fields` passes it on. With neither a source nor a value, the file lacks it.
struct ChosenColumn {
  std::optional<std::size_t> source;
  const Field* field = nullptr;  ///< Null where no entry names it.
  std::optional<Type> declared;

  bool is_constant() const { return field != nullptr && field->value; }
  bool is_lacking() const { return !source && !is_constant(); }
};

/// The columns of a file or a batch, and what the task makes of them.
struct SourceColumns {
  SourceColumns(std::vector<std::string> source_names, bool keys, const Task& task);

  /// The place among these of each column of `part`.
  Partners places_of(const SourceColumns& part) const;

  std::vector<std::string> names;
  bool are_keys;
  NameIndex index;
  std::vector<ChosenColumn> chosen;
  std::vector<std::string> chosen_names;
  std::vector<bool> uses_declaration;  ///< For each entry of `read.columns`.
};

using SharedColumns = std::shared_ptr<const SourceColumns>;

/// Lets all files with the same columns share one SourceColumns. Safe on any thread.
class SourceColumnsCache {
 public:
  explicit SourceColumnsCache(const Task& task) : task_(task) {}

  /// Throws Fault::bad_file past `most_columns`.
  SharedColumns get(const std::vector<std::string>& names, bool are_keys);
  /// Those of `first`, then the rest of `second`.
  SharedColumns unite(const SharedColumns& first, const SharedColumns& second);

 private:
  const Task& task_;
  std::mutex mutex_;
  std::map<std::vector<std::string>, SharedColumns> known_[2];
};

}  // namespace landfall
