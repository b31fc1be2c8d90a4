#pragma once

#include <memory>

#include "target/volume/edit.h"

namespace landfall {

/// Drafts a job's output from its file's bytes as they are.
std::unique_ptr<Edit> copy_file(const Workshop& workshop, const OutputJob& job);

}  // namespace landfall
