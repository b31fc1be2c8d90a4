#include "run/plan/own_files.h"

#include <algorithm>

#include "base/path.h"

namespace landfall {
namespace {

/// A pattern for what runs with these parameters write, at any time. `wildcard` stands for each parameter of a file.
std::string written_glob(std::string_view text, const Parameters& parameters, std::string_view wildcard) {
  constexpr char any_text = '\0';
  constexpr char any_digit = '\1';
  const std::string marked = substitute(text, [&](std::string_view name) {
    if (const auto given = parameters.values.find(name); given != parameters.values.end()) return given->second;
    const std::optional<TimePattern> time = TimePattern::parse(name);
    std::string shape = time ? time->format(parameters.at, parameters.zone) : std::string(1, any_text);
    std::ranges::replace_if(shape, [](char letter) { return letter >= '0' && letter <= '9'; }, any_digit);
    return shape;
  });
  std::string pattern;
  for (const char letter : escape_glob(marked)) {
    pattern += letter == any_text ? wildcard : letter == any_digit ? "[0-9]" : std::string_view(&letter, 1);
  }
  return pattern;
}

}  // namespace

OwnFiles::OwnFiles(const Job& job, const Origin& origin) : job_(job), origin_(origin) {
  Store& store = *origin.store;
  const auto is_here = [&](const Job::StorePath& other) {
    return other.store && other.store->place(origin.base) == store.place(origin.base);
  };
  const Task& task = job.task;
  if (task.source.after_load.action == AfterLoad::Action::move) {
    Store& archive = job.archive.store ? *job.archive.store : store;
    add_folder(archive.absolute(job.archive.path), "source.after_load", "already moved by after_load");
  }
  if (is_here(job.output)) {
    const std::string folder = join_path(job.output.store->absolute(job.output.path), task.target.folder);
    if (task.kind == TaskKind::copy) {
      add_folder(folder, "target", "this task's own output");
    } else {
      // Parts add a number to the stem. Markers are known by their names.
      const std::string file = written_glob(join_path(folder, task.target.file), job.context.parameters, "**");
      const std::size_t ending = file.size() - base_name(file).size() + file_stem(file).size();
      add(file.substr(0, ending) + "{,-[0-9][0-9][0-9][0-9]*}" + file.substr(ending) + "{,.rejected.jsonl}",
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
  const std::string pattern = join_path(written_glob(folder, job_.context.parameters, "?*"), "**");
  const Glob glob(pattern);
  // A source that lies below the folder is not thereby the task's own.
  if (glob.matches(inside)) return;
  const auto enters_folders = [](const SourcePath& path) {
    return path.pattern.contains('/') || path.pattern.contains("**");
  };
  if (glob.matches(join_path(origin_.base, "any folder/x")) &&
      (origin_.asked.empty() || std::ranges::any_of(job_.sources, enters_folders))) {
    throw job_.task.error_at(key,
                             "That could be any folder in the source, so its files could not be told from new ones.",
                             "Put a fixed folder, such as done/, before the parameter.");
  }
  add(pattern, reason);
}

std::string_view OwnFiles::why_own(std::string_view path) const {
  for (const Rule& rule : rules_) {
    if (path.starts_with(rule.start) && rule.glob.matches(path)) return rule.reason;
  }
  return "";
}

}  // namespace landfall
