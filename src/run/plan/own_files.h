#pragma once

#include <string_view>
#include <vector>

#include "run/job.h"
#include "run/plan/glob.h"
#include "run/plan/listing.h"

namespace landfall {

/// Finds what a task itself writes among what it lists, which it would otherwise take again as new.
class OwnFiles {
 public:
  /// Refuses a task that would copy or move files onto themselves.
  OwnFiles(const Job& job, const Origin& origin);

  /// Why a path of this origin is the task's own, or "".
  std::string_view why_own(std::string_view path) const;

 private:
  struct Rule {
    std::string start;
    Glob glob;
    std::string_view reason;
  };

  void add(const std::string& pattern, std::string_view reason);
  void add_folder(const std::string& folder, std::string_view key, std::string_view reason);

  const Job& job_;
  const Origin& origin_;
  std::vector<Rule> rules_;
};

}  // namespace landfall
