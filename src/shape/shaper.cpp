#include "shape/shaper.h"

#include <atomic>

#include "base/parallel.h"
#include "shape/complaints.h"
#include "shape/file_walk.h"
#include "shape/fit.h"
#include "shape/guess.h"
#include "shape/report.h"
#include "shape/shape_batch.h"
#include "shape/survey.h"

namespace landfall {
namespace {

/// Reads surveyed files a second time, and holds them to what the survey counted.
class FittedStream : public RowStream {
 public:
  FittedStream(ShapeJob& job, std::shared_ptr<const ShapePlan> plan)
      : job_(job), plan_(std::move(plan)), walk_(job, files_with_rows(), core_count()), rejected_(job.files.size()) {}

  std::optional<ShapedPiece> next() override {
    while (auto step = walk_.next()) {
      if (step->piece) return [this, step = *std::move(step)] mutable { return shape(step); };
      if (step->index != job_.surveys[step->file].rows_after.size()) job_.blame(step->file, changed_between_reads());
    }
    return std::nullopt;
  }

  void finish() override {
    for (const std::size_t file : files_with_rows()) {
      if (rejected_[file] != job_.files[file]->rows_rejected) job_.blame(file, changed_between_reads());
    }
  }

 private:
  std::vector<std::size_t> files_with_rows() const {
    std::vector<std::size_t> files = job_.good_files();
    std::erase_if(files,
                  [&](std::size_t file) { return !plan_->files[file].columns || job_.surveys[file].rows() == 0; });
    return files;
  }

  ShapedBatch shape(WalkStep& step) {
    try {
      ShapedBatch shaped = shape_batch(job_, *plan_, step.file, plan_->files[step.file], step.piece());
      const auto& rows_after = job_.surveys[step.file].rows_after;
      if (step.index >= rows_after.size()) throw changed_between_reads();
      const std::uint64_t before = step.index == 0 ? 0 : rows_after[step.index - 1];
      if (before + shaped.rows + shaped.rejected.size() != rows_after[step.index]) throw changed_between_reads();
      shaped.first_row = before + 1;
      rejected_[step.file] += shaped.rejected.size();
      locate_in(*job_.files[step.file], shaped);
      return shaped;
    } catch (const Error& error) {
      job_.blame(step.file, error);
    }
  }

  ShapeJob& job_;
  std::shared_ptr<const ShapePlan> plan_;
  FileWalk walk_;
  std::vector<std::atomic<std::uint64_t>> rejected_;
};

class FileShaper : public Shaper {
 public:
  FileShaper(const Task& task, std::span<Delivery* const> files, Need need, Notices& notices)
      : job_(task, files, need, notices) {}

  void refuse_nul() override { job_.refuses_nul = true; }

  void survey() override {
    guessed_.reset();
    job_.restart(false);
    survey_files(job_);
  }

  std::vector<TargetColumn> fit(std::span<const TargetColumn> existing, bool may_add) override {
    plan_ = std::make_shared<const ShapePlan>(fit_files(job_, existing, may_add));
    report_plan(job_, *plan_);
    return plan_->columns;
  }

  std::vector<TargetColumn> guess(std::span<const TargetColumn> existing, bool may_add) override {
    guessed_ = GuessedStream::open(job_, existing, may_add);
    return guessed_->columns();
  }

  bool has_column(std::size_t file, const std::string& key) const override {
    const SharedColumns& columns = job_.surveys[file].columns;
    if (!columns) return false;
    const auto* targets = plan_ ? plan_->files[file].targets.get() : nullptr;
    const auto own_keys = targets == nullptr ? column_keys(columns->chosen_names) : std::vector<std::string>();
    for (std::size_t chosen = 0; chosen < columns->chosen.size(); ++chosen) {
      const std::string& bound = targets == nullptr ? own_keys[chosen] : plan_->columns[(*targets)[chosen]].key;
      if (bound == key) return !columns->chosen[chosen].is_lacking();
    }
    return false;
  }

  std::unique_ptr<RowStream> rows() override {
    if (!job_.is_guessing) return std::make_unique<FittedStream>(job_, plan_);
    // A guess is good for one stream, since its sample is not read again.
    if (!guessed_) throw WrongGuess();
    return std::move(guessed_);
  }

 private:
  ShapeJob job_;
  std::shared_ptr<const ShapePlan> plan_;
  std::unique_ptr<GuessedStream> guessed_;
};

}  // namespace

std::unique_ptr<Shaper> Shaper::open(const Task& task, std::span<Delivery* const> files, Need need, Notices& notices) {
  return std::make_unique<FileShaper>(task, files, need, notices);
}

}  // namespace landfall
