#include <fmt/format.h>

#include <algorithm>
#include <initializer_list>
#include <set>

#include "base/file.h"
#include "base/text.h"
#include "definition/parameters.h"
#include "definition/task_options.h"
#include "definition/time_pattern.h"

namespace landfall {
namespace {

void refuse_keys(const Task& task, std::initializer_list<std::string_view> keys, std::string_view why,
                 const std::string& remedy) {
  for (const std::string_view key : keys) {
    const Node* node = task.definition.find(key);
    // What a datasource shares need not suit each of its tasks.
    if (node == nullptr || node->where.file.ends_with("/_datasource.yml")) continue;
    throw task.error_at(key, fmt::format("{} does not apply: {}.", key, why), remedy);
  }
}

std::string default_table(std::string_view task_name) {
  std::string table = "ds_" + ascii_lower(task_name);
  std::ranges::replace_if(table, [](char c) { return std::string_view("/-. ").contains(c); }, '_');
  return table;
}

void settle_table(Task& task) {
  task.kind = TaskKind::load;
  refuse_keys(task, {"target.folder", "target.file", "target.write_mode", "target.markers", "write"},
              "this task loads a table", "Remove it, or give target.volume or target.location to write files.");
  if (task.target.table.empty()) task.target.table = default_table(task.name);
  if (!task.target.time_column.empty() && task.target.unique_key.empty()) {
    throw task.error_at("target.time_column", "time_column decides between rows with one key, but there is no key.",
                        "Add target.unique_key, or remove time_column.");
  }
}

void settle_files(Task& task) {
  TargetOptions& target = task.target;
  task.kind = target.file.empty() ? TaskKind::copy : TaskKind::convert;
  if (!target.volume.empty()) {
    if (!target.location.empty()) {
      throw task.error_at("target.location", "The task has both a volume and a location.", "Keep one.");
    }
    refuse_keys(task, {"target.connection"}, "a volume has its own location", "Remove it.");
  }
  refuse_keys(task,
              {"target.schema", "target.table", "target.unique_key", "target.time_column", "target.create_clause"},
              "this task writes files", "Remove it, or remove the volume or location to load a table.");
  if (task.kind == TaskKind::copy) {
    refuse_keys(task, {"read", "fields", "write"}, "a copy keeps files as they are",
                "Remove it, or give target.file to convert.");
    task.read = {};
    task.fields.clear();
  }
}

void settle_modes(Task& task) {
  const bool converts = task.kind == TaskKind::convert;
  Mode& mode = task.source.mode;
  if (mode == Mode::unset) mode = converts ? Mode::full : Mode::incremental;
  WriteMode& write_mode = task.target.write_mode;
  if (write_mode == WriteMode::unset && converts && mode == Mode::incremental) write_mode = WriteMode::append;
  if (write_mode != WriteMode::append) write_mode = WriteMode::overwrite;
}

bool is_new_for_each_run_or_file(const Task& task) {
  const auto names = parameter_names(task.target.location + task.target.folder + task.target.file);
  return std::ranges::any_of(names, [](const std::string& name) {
    const auto pattern = TimePattern::parse(name);
    return name == "file" || name == "file_stem" || (pattern && pattern->unit() == TimeUnit::second);
  });
}

void check_after_load(const Task& task) {
  const AfterLoad::Action action = task.source.after_load.action;
  if (action != AfterLoad::Action::keep && task.source.mode == Mode::full) {
    throw task.error_at("source.after_load",
                        "A full run replaces all that it landed before, so the rows of removed files would be lost.",
                        "Set source.mode to incremental, or remove after_load.");
  }
  if (action == AfterLoad::Action::remove && task.kind == TaskKind::convert &&
      task.target.write_mode == WriteMode::overwrite && !is_new_for_each_run_or_file(task)) {
    throw task.error_at("source.after_load", "A later run would overwrite the only copy of the deleted files.",
                        "Set target.write_mode to append, put ${file_stem} or ${timestamp} in target.file, or move "
                        "the files instead.");
  }
}

void check_fields(const Task& task) {
  std::set<std::string> names;
  for (const Field& field : task.fields) {
    if (names.insert(field.name).second) continue;
    throw task.error_at("fields", fmt::format("The field {} is given twice.", excerpt(field.name)),
                        "Give one of them another name, as in {name: other, from: column}.");
  }
}

}  // namespace

Task make_task(std::string name, Node definition, const std::filesystem::path& folder) {
  Task task{.name = std::move(name), .definition = std::move(definition)};
  Options options;
  declare_task(options, task);
  options.read(task.definition);

  if (task.source.paths.empty() || std::ranges::contains(task.source.paths, "")) {
    throw task.error_at("source.path", "source.path is empty.", "Give a file, a folder or a glob.");
  }
  if (task.definition.find("target") == nullptr) {
    throw task.error_at("target", "The task has no target.",
                        "Add target.table to load a table, or target.volume or target.location to write files.");
  }
  if (task.target.volume.empty() && task.target.location.empty()) {
    settle_table(task);
  } else {
    settle_files(task);
  }
  settle_modes(task);
  check_after_load(task);
  check_fields(task);
  if (task.source.forget_missing && task.source.manifest.empty()) {
    throw task.error_at("source.forget_missing", "forget_missing trims a manifest, but there is none.",
                        "Add source.manifest, or remove forget_missing.");
  }
  if (!task.read.pgp_key.empty()) task.read.pgp_key = folder / expand_home(task.read.pgp_key);
  return task;
}

}  // namespace landfall
