#include "run/plan/own_files.h"

#include "base/path.h"

namespace landfall {

OwnFiles::OwnFiles(const Job& job, const Origin& origin) : job_(job), origin_(origin) {
  Store& store = *origin.store;
  const auto is_here = [&](const Job::StorePath& other) {
    return other.store && other.store->place(origin.base) == store.place(origin.base);
  };
  const Task& task = job.task;
  if (task.source.after_load.action == AfterLoad::Action::move) {
    add_folder(store.absolute(task.source.after_load.folder), "source.after_load", "already moved by after_load");
  }
  if (is_here(job.output)) {
    const std::string folder = join_path(job.output.store->absolute(job.output.path), task.target.folder);
    if (task.kind == TaskKind::copy) {
      add_folder(folder, "target", "this task's own output");
    } else {
      // Markers and rejected rows add an ending to the name, and parts add a number to its stem.
      const std::string file = template_glob(join_path(folder, task.target.file), "**");
      const std::size_t ending = std::min(file.find('.', file.rfind('/')), file.size());
      add(file.substr(0, ending) + "{,-[0-9][0-9][0-9][0-9]*}" + file.substr(ending) + "{,.*}",
          "this task's own output");
    }
  }
  if (is_here(job.manifest_place)) {
    add(escape_glob(job.manifest_place.store->absolute(job.manifest_place.path)) + "{,.*}", "this task's manifest");
  }
  if (store.capabilities().local) {
    add(escape_glob((job.workspace.folder() / "warehouse.duckdb").native()) + "{,.*}", "the workspace's warehouse");
  }
}

void OwnFiles::add(const std::string& pattern, std::string_view reason) {
  std::string start = fixed_start(pattern);
  if (start.starts_with(origin_.base) || origin_.base.starts_with(start)) {
    rules_.push_back({std::move(start), Glob(pattern), reason});
  }
}

void OwnFiles::add_folder(const std::string& folder, std::string_view key, std::string_view reason) {
  const std::string inside = join_path(origin_.base, "x");
  if (join_path(folder, "x") == inside) {
    throw job_.task.error_at(key, "That is the folder that the files come from.", "Choose another folder.");
  }
  const std::string pattern = join_path(template_glob(folder, "**"), "**");
  // A source that lies below the folder is not thereby the task's own.
  if (!Glob(pattern).matches(inside)) add(pattern, reason);
}

std::string_view OwnFiles::why_own(std::string_view path) const {
  for (const Rule& rule : rules_) {
    if (path.starts_with(rule.start) && rule.glob.matches(path)) return rule.reason;
  }
  return "";
}

}  // namespace landfall
