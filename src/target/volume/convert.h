#pragma once

#include <cstddef>
#include <memory>

#include "target/volume/edit.h"

namespace landfall {

/// Drafts a job's output from the rows of its files, failing the bad ones. Null if there is nothing left to write.
std::unique_ptr<Edit> convert_files(const Workshop& workshop, const OutputJob& job, std::size_t threads);

}  // namespace landfall
