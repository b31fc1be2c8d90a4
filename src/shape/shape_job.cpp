#include "shape/shape_job.h"

namespace landfall {

const Evidence* FileSurvey::evidence(std::size_t source, Expectation expected) const {
  if (probes[source] && probes[source]->expected == expected) return &probes[source]->evidence;
  const auto found = later_probes.find({source, expected.kind, expected.authority});
  return found == later_probes.end() ? nullptr : &found->second;
}

ShapeJob::ShapeJob(const Task& of_task, std::span<Delivery* const> deliveries, Need needed, Notices& all_notices)
    : task(of_task),
      files(deliveries.begin(), deliveries.end()),
      need(needed),
      notices(all_notices),
      conventions{.zone = task.zone, .infers_times = need == Need::values},
      source_columns(task),
      surveys(files.size()) {
  if (!task.read.decimal_mark.empty()) conventions.decimal_mark = task.read.decimal_mark.front();
  if (!task.read.date_format.empty()) conventions.date_pattern.emplace(task.read.date_format);
}

std::vector<std::size_t> ShapeJob::good_files() const {
  std::vector<std::size_t> good;
  for (std::size_t file = 0; file < files.size(); ++file) {
    if (is_good(file)) good.push_back(file);
  }
  return good;
}

void ShapeJob::fail(std::size_t file, Error error) {
  if (is_guessing && error.fault == Fault::bad_file) throw WrongGuess();
  files[file]->fail(std::move(error));
}

void ShapeJob::blame(std::size_t file, Error error) {
  const std::lock_guard lock(blaming);
  fail(file, std::move(error));
  throw Error(*files[file]->failure);
}

void ShapeJob::restart(bool as_guess) {
  is_guessing = as_guess;
  surveys.assign(files.size(), {});
}

Authority authority_over(const TargetColumn& column) {
  if (column.declared) return Authority::setting;
  return column.rigid ? Authority::owner : Authority::inferred;
}

Conversion ShapePlan::conversion(const FilePlan& file, std::size_t chosen) const {
  const TargetColumn& column = columns[(*file.targets)[chosen]];
  return {column.type, authority_over(column), file.findings[chosen].reading};
}

}  // namespace landfall
