#include "shape/guess.h"

#include <algorithm>
#include <deque>
#include <mutex>
#include <unordered_map>

#include "base/parallel.h"
#include "shape/binding.h"
#include "shape/file_walk.h"
#include "shape/fit.h"
#include "shape/report.h"
#include "shape/shape_batch.h"
#include "shape/survey.h"

namespace landfall {
namespace {

constexpr std::uint64_t sample_rows = 4096;
constexpr std::size_t most_sample_pieces = 16;
/// Later values may be a thousand times those of the sample.
constexpr int spare_digits = 3;

bool is_bare(Type type) { return family_of(type.kind) == Family::number || type.kind == TypeKind::boolean; }

/// Whether two of a file's names differ only in case or not at all.
bool has_repeats(const SourceColumns& columns) {
  return std::ranges::any_of(column_keys(columns.names), [](const std::string& key) { return key.ends_with(' '); });
}

class SampledStream : public GuessedStream {
 public:
  SampledStream(ShapeJob& job, std::span<const TargetColumn> existing, bool may_add)
      : job_(job),
        existing_(existing.begin(), existing.end()),
        may_add_(may_add),
        walk_(job, job.good_files(), core_count()) {
    take_sample();
    plan_ = fit_files(job_, existing_, may_add_, spare_digits);
    binder_.emplace(plan_.columns);
    readings_.resize(plan_.columns.size());
    for (const FilePlan& file : plan_.files) {
      for (std::size_t chosen = 0; chosen < file.findings.size(); ++chosen) {
        if (file.findings[chosen].reading != Reading{})
          readings_[(*file.targets)[chosen]] = file.findings[chosen].reading;
      }
    }
  }

  const std::vector<TargetColumn>& columns() const override { return plan_.columns; }

  std::optional<ShapedPiece> next() override {
    if (!sample_.empty()) {
      ShapedPiece piece = [this, read = std::move(sample_.front())] mutable { return shape(std::move(read)); };
      sample_.pop_front();
      return piece;
    }
    auto step = next_piece();
    if (!step) return std::nullopt;
    return [this, step = *std::move(step)] mutable { return shape(read(step)); };
  }

  void finish() override {
    const auto files = job_.good_files();
    parallel_for(files.size(), core_count(), [&](std::size_t index) {
      try {
        check_whole_file(job_, files[index]);
      } catch (const Error& error) {
        job_.blame(files[index], error);
      }
    });
    const ShapePlan truth = fit_files(job_, existing_, may_add_);
    if (!agrees_with(truth)) throw WrongGuess();
    report_plan(job_, truth);
  }

 private:
  struct ReadBatch {
    std::size_t file;
    Batch batch;
    BatchSurvey survey;
  };

  std::optional<WalkStep> next_piece() {
    while (auto step = walk_.next()) {
      job_.surveys[step->file].delimiter = step->delimiter;
      job_.surveys[step->file].is_mixed = step->is_mixed;
      if (step->piece) return step;
      job_.surveys[step->file].notices = std::move(step->notices);
    }
    return std::nullopt;
  }

  ReadBatch read(WalkStep& step) {
    try {
      ReadBatch read{step.file, step.piece()};
      if (!read.batch.bad_rows.empty()) throw WrongGuess();
      read.survey = survey_batch(job_, read.batch);
      const std::lock_guard lock(mutex_);
      add_to_survey(job_, step.file, read.survey);
      return read;
    } catch (const Error& error) {
      job_.blame(step.file, error);
    }
  }

  void take_sample() {
    // Spellings need only the columns' names.
    const std::uint64_t wanted = job_.need == Need::spelling ? 1 : sample_rows;
    for (std::uint64_t rows = 0; rows < wanted && sample_.size() < most_sample_pieces;) {
      auto step = next_piece();
      if (!step) return;
      rows += sample_.emplace_back(read(*step)).batch.rows;
    }
  }

  std::shared_ptr<const std::vector<std::size_t>> targets_of(const SharedColumns& columns) {
    const std::lock_guard lock(mutex_);
    if (last_bound_.columns == columns) return last_bound_.targets;
    auto targets = std::make_shared<std::vector<std::size_t>>();
    for (const auto& place : binder_->match(columns->chosen_names)) {
      if (!place) throw WrongGuess();
      targets->push_back(*place);
    }
    last_bound_ = {columns, targets};
    return targets;
  }

  /// How to treat one column of a batch, which is as the sample's was.
  Finding finding_for(std::size_t target, const Probe* probe) const {
    Finding finding{.reading = readings_[target], .traits = trait::respelled};
    if (probe == nullptr) return finding;
    const TargetColumn& column = plan_.columns[target];
    const Finding own = judge(probe->evidence, probe->expected, {.point = true});
    const bool was_empty = !column.has_values && !column.rigid;
    if (was_empty && own.family != Family::none && family_of(column.type.kind) != own.family) throw WrongGuess();
    const bool reads_the_same = own.reading == finding.reading || !own.has(trait::mark);
    if (reads_the_same && (own.family == Family::none || own.family == family_of(column.type.kind))) {
      finding.traits = own.traits;
    }
    return finding;
  }

  ShapedBatch shape(ReadBatch read) {
    const SharedColumns& columns = read.survey.columns;
    FilePlan file_plan{columns, targets_of(columns)};
    for (std::size_t chosen = 0; chosen < columns->chosen.size(); ++chosen) {
      const auto source = columns->chosen[chosen].source;
      const Probe* probe = source && read.survey.probes[*source] ? &*read.survey.probes[*source] : nullptr;
      file_plan.findings.push_back(finding_for((*file_plan.targets)[chosen], probe));
    }
    ShapedBatch shaped = shape_batch(job_, plan_, read.file, file_plan, std::move(read.batch));
    locate_in(*job_.files[read.file], shaped);
    return shaped;
  }

  bool is_as_good(Type guessed, Type right) const {
    if (job_.need == Need::kinds)
      return family_of(guessed.kind) == family_of(right.kind) || (is_quoted(guessed) && is_quoted(right));
    return guessed.kind == right.kind && guessed.scale == right.scale;
  }

  static bool is_quoted(Type type) { return !is_bare(type) && type.kind != TypeKind::json; }

  bool agrees_with(const ShapePlan& truth) const {
    // Pieces ran in any order, so the same columns may have been met in another.
    std::unordered_map<std::string_view, std::size_t> guessed;
    for (std::size_t target = 0; target < plan_.columns.size(); ++target) guessed[plan_.columns[target].key] = target;
    std::vector<std::size_t> places;
    for (const TargetColumn& column : truth.columns) {
      const auto found = guessed.find(column.key);
      if (found == guessed.end() || !is_as_good(plan_.columns[found->second].type, column.type)) return false;
      places.push_back(found->second);
    }
    for (std::size_t file = 0; file < truth.files.size(); ++file) {
      const FilePlan& file_plan = truth.files[file];
      // A batch that has only one of "ref" and "Ref" may have been bound as if the file had no other.
      if (job_.surveys[file].columns_vary && has_repeats(*job_.surveys[file].columns)) return false;
      for (std::size_t chosen = 0; chosen < file_plan.findings.size(); ++chosen) {
        const Finding& finding = file_plan.findings[chosen];
        const std::size_t target = places[(*file_plan.targets)[chosen]];
        const bool matters = finding.has(trait::mark | trait::grouped | trait::year_last) &&
                             plan_.columns[target].type.kind != TypeKind::text;
        if (matters && finding.reading != readings_[target]) return false;
      }
    }
    return true;
  }

  ShapeJob& job_;
  std::vector<TargetColumn> existing_;
  bool may_add_;
  FileWalk walk_;
  std::deque<ReadBatch> sample_;
  ShapePlan plan_;
  std::optional<ColumnBinder> binder_;
  std::vector<Reading> readings_;
  std::mutex mutex_;
  FilePlan last_bound_;
};

}  // namespace

std::unique_ptr<GuessedStream> GuessedStream::open(ShapeJob& job, std::span<const TargetColumn> existing,
                                                   bool may_add) {
  job.restart(true);
  return std::make_unique<SampledStream>(job, existing, may_add);
}

}  // namespace landfall
