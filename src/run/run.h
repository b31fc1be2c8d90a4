#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "run/job.h"
#include "run/progress.h"
#include "run/report.h"

namespace landfall {

/// Runs the tasks of a workspace. A wrong definition throws before anything is touched; what goes wrong later is in
/// the report.
class Runner {
 public:
  explicit Runner(const Workspace& workspace) : workspace_(workspace) {}

  Report run(Task task, RunRequest request);
  /// A datasource's tasks, side by side.
  Report run_together(const std::string& datasource, std::vector<std::pair<Task, RunRequest>> tasks);
  /// One run for each distinct path from `from` to `to`, earliest first.
  Report backfill(const Task& task, Instant from, Instant to, RunRequest request);

  Progress progress;
  /// Gets what should be said at once, such as the reason for a wait. Called on any thread.
  std::function<void(std::string_view message)> on_urgent;

 private:
  Report execute(Job& job);

  const Workspace& workspace_;
  StorePool stores_;
};

}  // namespace landfall
