#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "definition/workspace.h"
#include "run/report.h"

namespace landfall {

/// Keeps a run's counts and its first errors.
void record_run(const Workspace& workspace, const Report& report);

/// The latest runs first: all, or those of one task or datasource.
std::vector<Report> past_runs(const Workspace& workspace, const std::string& name, std::size_t most);

}  // namespace landfall
