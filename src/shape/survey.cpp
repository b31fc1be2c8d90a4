#include "shape/survey.h"

#include <fmt/format.h>

#include <atomic>
#include <ranges>

#include "base/text.h"

namespace landfall {
namespace {

constexpr std::int64_t most_kept_bytes = 96 << 20;
constexpr std::uint64_t most_bytes_of_kept_file = 8 << 20;

std::optional<Expectation> first_expectation(const ChosenColumn& column, Need need) {
  if (!column.declared) return need == Need::spelling ? std::nullopt : std::optional(Expectation{});
  if (column.declared->kind == TypeKind::text) return std::nullopt;
  return Expectation{column.declared->kind, Authority::setting};
}

bool may_have_nul(const Column& column, std::size_t rows, const std::optional<Probe>& probe) {
  const auto* text = std::get_if<TextColumn>(&column);
  if (text == nullptr) return false;
  if (probe && probe->expected.is_open() && judge(probe->evidence, {}, {}).family < Family::json) return false;
  Misfits found;
  find_nul(*text, rows, true, found);
  return !found.empty();
}

/// About how much memory keeping a batch takes.
std::int64_t weight_of(const Batch& batch) {
  constexpr std::size_t overhead = 256;
  std::size_t bytes = overhead * (batch.columns.size() + 1 + batch.bad_rows.size());
  for (const Column& column : batch.columns) {
    const auto* text = std::get_if<TextColumn>(&column);
    bytes += batch.rows * (text != nullptr ? sizeof(Cell) + 1 : sizeof(__int128));
    for (std::size_t row = 0; text != nullptr && row < batch.rows; ++row) bytes += text->cell(row).size;
  }
  for (const BadRow& row : batch.bad_rows) bytes += row.raw.size();
  return static_cast<std::int64_t>(bytes);
}

/// Holds on to the batches of small files while there is room, so that they are not parsed twice.
class BatchKeeper {
 public:
  explicit BatchKeeper(ShapeJob& job) : job_(job), batches_(job.files.size()) {}

  void offer(std::size_t file, Batch batch) {
    if (room_ <= 0 || job_.files[file]->content->size() > most_bytes_of_kept_file) return;
    room_ -= weight_of(batch);
    batches_[file].push_back(std::move(batch));
  }

  void end_file(std::size_t file) {
    std::vector<Batch> batches = std::move(batches_[file]);
    FileSurvey& survey = job_.surveys[file];
    if (batches.size() == survey.rows_after.size()) survey.kept = std::move(batches);
  }

 private:
  ShapeJob& job_;
  std::atomic<std::int64_t> room_ = most_kept_bytes;
  std::vector<std::vector<Batch>> batches_;
};

/// A percentage can only be judged at the end.
bool may_yet_pass(const BadRowLimit& limit, std::uint64_t bad) { return limit.percent || bad <= limit.count; }

}  // namespace

BatchSurvey survey_batch(ShapeJob& job, const Batch& batch) {
  BatchSurvey survey{.rows = batch.rows + batch.bad_rows.size()};
  survey.columns = job.source_columns.get(*batch.names, batch.names_are_keys);
  survey.probes.resize(batch.columns.size());
  for (const ChosenColumn& chosen : survey.columns->chosen) {
    if (!chosen.source || survey.probes[*chosen.source]) continue;
    const Column& column = batch.columns[*chosen.source];
    auto& probe = survey.probes[*chosen.source];
    if (const auto expected = first_expectation(chosen, job.need)) {
      probe = Probe{*expected, observe(column, batch.rows, *expected, job.conventions)};
    }
    if (job.refuses_nul && !survey.may_have_nul) survey.may_have_nul = may_have_nul(column, batch.rows, probe);
  }
  return survey;
}

void add_to_survey(ShapeJob& job, std::size_t file, const BatchSurvey& batch) {
  FileSurvey& survey = job.surveys[file];
  survey.rows_after.push_back(survey.rows() + batch.rows);
  survey.may_have_nul |= batch.may_have_nul;
  survey.columns_vary |= survey.columns && survey.columns != batch.columns;
  survey.columns = job.source_columns.unite(survey.columns, batch.columns);

  const std::size_t known = survey.probes.size();
  survey.probes.resize(survey.columns->names.size());
  const Partners places = survey.columns->places_of(*batch.columns);
  for (std::size_t column = 0; column < places.size(); ++column) {
    auto& probe = survey.probes[*places[column]];
    const auto& more = batch.probes[column];
    if (*places[column] >= known) {
      probe = more;
    } else if (probe && more && probe->expected == more->expected) {
      probe->evidence.merge(more->evidence);
    } else {
      probe.reset();
    }
  }
}

void check_whole_file(const ShapeJob& job, std::size_t file) {
  const Delivery& delivery = *job.files[file];
  delivery.content->digest();
  const std::uint64_t rows = job.surveys[file].rows();
  if (delivery.expected_rows.value_or(rows) == rows) return;
  throw Error(
      Fault::bad_file, "control.rows",
      fmt::format("It has {}, but its control file promises {}.", counted(rows, "row"), *delivery.expected_rows),
      "Ask the sender for the whole file. A header does not count as a row.");
}

void survey_files(ShapeJob& job) {
  BatchKeeper keeper(job);
  const auto work = [&](std::size_t file, Batch batch) -> BatchOutcome {
    BatchSurvey survey = survey_batch(job, batch);
    return [&, file, survey = std::move(survey), batch = std::move(batch)] mutable {
      RowTally& unreadable = job.surveys[file].unreadable;
      unreadable.add(batch.bad_rows);
      add_to_survey(job, file, survey);
      keeper.offer(file, std::move(batch));
      return may_yet_pass(job.task.read.max_bad_rows, unreadable.bad);
    };
  };
  scan_files(job, job.good_files(), work, [&](WalkStep& end) {
    job.surveys[end.file].delimiter = end.delimiter;
    job.surveys[end.file].is_mixed = end.is_mixed;
    job.surveys[end.file].notices = std::move(end.notices);
    check_whole_file(job, end.file);
    keeper.end_file(end.file);
  });
}

void probe_again(ShapeJob& job, const WantedProbes& wanted) {
  const auto slot = [&](std::size_t file, const auto& probe) -> Evidence& {
    return job.surveys[file].later_probes[{probe.first, probe.second.kind, probe.second.authority}];
  };
  std::map<std::size_t, std::size_t> pieces_left;
  for (const auto& [file, probes] : wanted) {
    pieces_left[file] = job.surveys[file].rows_after.size();
    for (const auto& probe : probes) slot(file, probe) = {};
  }
  const auto work = [&](std::size_t file, const Batch& batch) -> BatchOutcome {
    const auto& probes = wanted.at(file);
    const auto columns = job.source_columns.get(*batch.names, batch.names_are_keys);
    const Partners places = job.surveys[file].columns->places_of(*columns);
    std::vector<Evidence> found(probes.size());
    for (std::size_t index = 0; index < probes.size(); ++index) {
      const auto place = std::ranges::find(places, probes[index].first);
      if (place == places.end()) continue;
      found[index] = observe(batch.columns[place - places.begin()], batch.rows, probes[index].second, job.conventions);
    }
    return [&, file, found = std::move(found)] {
      for (std::size_t index = 0; index < found.size(); ++index) slot(file, probes[index]).merge(found[index]);
      // The survey may have stopped at a bad row.
      return --pieces_left.at(file) > 0;
    };
  };
  scan_files(job, std::views::keys(wanted) | std::ranges::to<std::vector>(), work);
}

}  // namespace landfall
