#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "run/plan/source_path.h"

namespace landfall {

/// One path at one time, and the files that it matched.
struct Origin {
  Store* store = nullptr;
  std::string base;  ///< The folder that relative names count from.
  Parameters parameters;
  Instant path_date;
  std::string asked;  ///< The last part of the path, if that matches files.
  std::vector<FileInfo> files;

  std::string_view name_of(const FileInfo& file) const;
};

struct Listing {
  struct Aside {
    std::string place;
    std::string reason;
  };

  std::deque<Origin> origins;  ///< For each path, its latest time first.
  std::vector<Aside> absent;   ///< Paths that may yet appear.
  std::vector<Aside> passed;   ///< What was seen and not matched, if `explains`.
  bool explains = false;
  /// Whether it is no error that a plain path is not there. Unset, it always is.
  std::function<bool(Store& store, const std::string& path)> may_be_gone;

  /// Adds what a path matches at each of `times`, earliest first. It is whole, or it throws.
  void add(const SourcePath& path, const Parameters& parameters, std::span<const Instant> times);
};

}  // namespace landfall
