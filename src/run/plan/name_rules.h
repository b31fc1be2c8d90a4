#pragma once

#include <string_view>
#include <vector>

#include "definition/task.h"
#include "run/plan/glob.h"

namespace landfall {

/// Tells data from the other files that a source holds, by name alone.
class NameRules {
 public:
  explicit NameRules(const Task& task);

  /// Why a file is not data, or "". `asked` is the last part of the path that found it: `*.tmp` asks for such files.
  std::string_view why_not_data(std::string_view name, std::string_view asked) const;

 private:
  std::string_view classify(std::string_view name) const;

  std::vector<Glob> markers_;
};

/// Whether a folder is hidden or some tool's own, so that only a path which names it enters it.
bool is_private_folder(std::string_view name);

}  // namespace landfall
