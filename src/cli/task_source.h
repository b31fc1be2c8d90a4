#pragma once

#include "cli/invocation.h"
#include "definition/workspace.h"
#include "run/job.h"

/// Tasks and requests from a command line.
namespace landfall {

/// What a `load`, `copy` or `convert` line defines.
struct OneLine {
  std::string name;
  Node definition;
  bool holds_secret = false;
};

OneLine one_line(const Invocation& call);

/// A task of the workspace, with the line's settings over its own.
Task named_task(const Workspace& workspace, const Invocation& call, const std::string& name);

RunRequest run_request(const Invocation& call, const Task& task);

Instant time_argument(const std::string& text, const Task& task);

}  // namespace landfall
