#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "base/error.h"
#include "bytes/content.h"
#include "definition/parameters.h"

namespace landfall {

/// One source file on its way to a target.
struct Delivery {
  std::string place;  ///< In full; the ledger's key, and what errors name.
  std::string name;   ///< Below the path's last fixed folder. Never leads outside a folder it is joined to.
  Instant modified;
  /// `at` is the time that its path was made from; `values` has regex groups, `--param`s, `file` (the name),
  /// `file_stem` and `file_modified`.
  Parameters parameters;
  /// The start of the period that a dated path names; the epoch where the path has no date.
  Instant path_date;
  std::shared_ptr<Content> content;
  std::optional<std::uint64_t> expected_rows;  ///< From its control file.

  // What became of it.
  std::optional<Error> failure;  ///< Once set, nothing of the file is landed.
  std::uint64_t rows_read = 0;   ///< Loaded and rejected together.
  std::uint64_t rows_rejected = 0;

  /// Records a fault of this file, naming it in the error. A fault that is no one file's is thrown again.
  void fail(Error error);
};

}  // namespace landfall
