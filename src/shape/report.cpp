#include "shape/report.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "shape/binding.h"

namespace landfall {
namespace {

/// Why a column that looks like numbers or times is text.
std::string_view reason_for_text(const Finding& finding) {
  if (finding.is_loose_key) {
    return "it is a key, and as numbers 1.1 and 1.10 would be the same. Declare its type in read.columns if they are";
  }
  if (finding.family == Family::time && finding.has(trait::zoned) && finding.has(trait::local)) {
    return "some of its times have an offset and some do not. Declare it timestamptz in read.columns to read the rest "
           "in the task's timezone";
  }
  if (finding.family == Family::number && finding.ambiguous) {
    return "its separator may mark decimals or thousands. Set read.decimal_mark to read it as numbers";
  }
  if (finding.family == Family::number && finding.digits.whole + finding.digits.needed_scale > most_decimal_digits) {
    return "no type holds all the digits of its numbers";
  }
  if (finding.has(trait::nanoseconds)) return "its times are finer than the microseconds that a timestamp holds";
  if (finding.has(trait::short_year)) {
    return R"(its dates have no century. Set read.date_format, such as "dd/MM/yy", to read them as dates)";
  }
  return "";
}

class FileReport {
 public:
  FileReport(ShapeJob& job, const ShapePlan& plan, std::size_t file) : job_(job), plan_(plan), file_(file) {}

  void add_readings() const {
    const FilePlan& file_plan = plan_.files[file_];
    for (std::size_t chosen = 0; chosen < file_plan.findings.size(); ++chosen) {
      add_reading(file_plan.findings[chosen], (*file_plan.targets)[chosen]);
    }
  }

  /// `known` counts the columns that there were before this file, and after.
  void add_column_changes(std::size_t& known) const {
    const FilePlan& file_plan = plan_.files[file_];
    const std::size_t before = known;
    std::vector<bool> is_present(plan_.columns.size());
    for (std::size_t chosen = 0; chosen < file_plan.targets->size(); ++chosen) {
      const std::size_t target = (*file_plan.targets)[chosen];
      is_present[target] = !file_plan.columns->chosen[chosen].is_lacking();
      known = std::max(known, target + 1);
      if (before > 0 && target >= before) add("columns.added", target, "is new; earlier rows have NULL in it");
    }
    for (std::size_t target = 0; target < known && job_.surveys[file_].rows() > 0; ++target) {
      if (is_present[target]) continue;
      add("columns.absent", target,
          plan_.columns[target].is_users ? "is absent, so it has its default or is NULL" : "is absent, so it is NULL");
    }
  }

 private:
  void add(std::string_view code, std::size_t target, std::string_view what) const {
    if (job_.surveys[file_].is_reported) return;
    const std::string message = fmt::format("Column {} {}.", excerpt(plan_.columns[target].source_name), what);
    job_.notices.add(code, message, job_.files[file_]->place);
  }

  void add_reading(const Finding& finding, std::size_t target) const {
    const Family family = family_of(plan_.columns[target].type.kind);
    if (family == Family::text) {
      const std::string_view reason = reason_for_text(finding);
      if (!reason.empty()) add("types.kept_as_text", target, fmt::format("is text, because {}", reason));
      return;
    }
    if (job_.need == Need::spelling) return;
    if (finding.has(trait::blank) && !finding.has(trait::nested) &&
        (job_.need == Need::values || family < Family::time)) {
      add("types.blank_as_null", target, "is not text, so its empty strings are NULL");
    }
    if (family == Family::number && !job_.conventions.decimal_mark) {
      if (finding.reading.mark == ',' && finding.has(trait::mark))
        add("types.decimal_comma", target, "has decimal commas");
      if (finding.has(trait::grouped)) add("types.thousands", target, "has thousands separators");
    }
    if (family == Family::number && finding.has(trait::ledger_sign)) {
      add("types.ledger_sign", target, "marks negative numbers by brackets or a trailing minus");
    }
    if (family == Family::time && finding.has(trait::year_last)) {
      const bool day_first = finding.reading.order == DateOrder::day_first;
      add("types.date_order", target, day_first ? "has dates with the day first" : "has dates with the month first");
    }
  }

  ShapeJob& job_;
  const ShapePlan& plan_;
  std::size_t file_;
};

void report_idle_declarations(ShapeJob& job, const ShapePlan& plan) {
  const auto& declarations = job.task.read.columns;
  if (declarations.empty() || std::ranges::none_of(plan.files, [](const FilePlan& file) { return !!file.columns; }))
    return;
  const std::vector<std::string> names = source_names(plan.columns);
  const ColumnFinder finder(names);
  for (std::size_t entry = 0; entry < declarations.size(); ++entry) {
    const std::string& name = declarations[entry].first;
    const auto uses = [&](const FilePlan& file) { return file.columns && file.columns->uses_declaration[entry]; };
    if (finder.find(name) || std::ranges::any_of(plan.files, uses)) continue;
    job.notices.add("columns.unknown",
                    fmt::format("read.columns names {}, which is no column. {}", excerpt(name), suggest(name, names)));
  }
}

}  // namespace

void report_plan(ShapeJob& job, const ShapePlan& plan) {
  std::size_t known = plan.existing;
  for (std::size_t file = 0; file < job.files.size(); ++file) {
    FileSurvey& survey = job.surveys[file];
    for (const Notice& notice : std::exchange(survey.notices, {})) {
      job.notices.add(notice.code, notice.message, job.files[file]->place);
    }
    if (!plan.files[file].columns) continue;
    const FileReport report(job, plan, file);
    report.add_readings();
    report.add_column_changes(known);
    survey.is_reported = true;
  }
  report_idle_declarations(job, plan);
}

}  // namespace landfall
