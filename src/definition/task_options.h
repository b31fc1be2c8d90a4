#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "definition/options.h"
#include "definition/task.h"

namespace landfall {

void declare_task(Options& options, Task& task);

/// Every key of a task, for help. Their `assign` must not be called.
std::vector<Option> task_options();

/// Reads a definition, fills in the defaults that depend on other keys, and refuses keys that contradict each other.
/// Local paths count from `folder`.
Task make_task(std::string name, Node definition, const std::filesystem::path& folder);

}  // namespace landfall
