#pragma once

#include <memory>
#include <span>
#include <vector>

#include "shape/shape_job.h"

namespace landfall {

/// Rows in columns that were chosen from the first of them. It surveys the rest as they pass, and `finish` throws
/// WrongGuess unless fitting all of them gives the same result.
class GuessedStream : public RowStream {
 public:
  static std::unique_ptr<GuessedStream> open(ShapeJob& job, std::span<const TargetColumn> existing, bool may_add);

  virtual const std::vector<TargetColumn>& columns() const = 0;
};

}  // namespace landfall
