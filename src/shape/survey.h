#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "shape/file_walk.h"
#include "shape/shape_job.h"

namespace landfall {

/// What one batch shows.
struct BatchSurvey {
  SharedColumns columns;
  std::vector<std::optional<Probe>> probes;
  bool may_have_nul = false;
  std::uint64_t rows = 0;
};

/// Safe on any thread.
BatchSurvey survey_batch(ShapeJob& job, const Batch& batch);

/// One thread at a time for each file.
void add_to_survey(ShapeJob& job, std::size_t file, const BatchSurvey& batch);

/// For a file that has been read whole: throws if it changed meanwhile, or lacks the rows that were promised.
void check_whole_file(const ShapeJob& job, std::size_t file);

/// Reads every good file.
void survey_files(ShapeJob& job);

/// For each file, source columns and what to look at them as.
using WantedProbes = std::map<std::size_t, std::vector<std::pair<std::size_t, Expectation>>>;

/// Reads files again, for evidence that the survey could not know would be needed.
void probe_again(ShapeJob& job, const WantedProbes& wanted);

}  // namespace landfall
