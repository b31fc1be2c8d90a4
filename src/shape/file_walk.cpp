#include "shape/file_walk.h"

#include <algorithm>
#include <atomic>
#include <exception>

#include "base/parallel.h"

namespace landfall {
namespace {

/// Such a file is about one piece, so that opening it is much of its cost.
constexpr std::uint64_t small_file_bytes = 256 << 10;
constexpr std::uint64_t most_bytes_opened_per_thread = 1 << 20;
constexpr std::size_t most_files_opened_per_thread = 64;

char delimiter_of(const Reader& reader) {
  for (const auto& [key, value] : reader.settings) {
    if (key != "delimiter") continue;
    if (value == "," || value == "comma") return ',';
    if (value == ";" || value == "semicolon") return ';';
  }
  return 0;
}

using BatchWork = std::function<BatchOutcome(std::size_t, Batch)>;

void scan_in_order(ShapeJob& job, std::vector<std::size_t> files, std::size_t threads, const BatchWork& work,
                   const std::function<void(WalkStep&)>& at_end) {
  FileWalk walk(job, std::move(files), threads);
  // Outcomes run in order, so only the file of the latest one can need stopping.
  std::atomic<std::size_t> stopped = job.files.size();
  const auto in_order = [&](std::size_t file, BatchOutcome outcome) -> OrderedStep {
    return [&, file, outcome = std::move(outcome)] mutable {
      try {
        if (stopped != file && !outcome()) stopped = file;
      } catch (const Error& error) {
        stopped = file;
        job.fail(file, error);
      }
    };
  };
  const auto run = [&](WalkStep step) -> BatchOutcome {
    if (step.piece) return work(step.file, step.piece());
    return [&, step = std::move(step)] mutable {
      if (at_end) at_end(step);
      return true;
    };
  };
  run_in_order(threads, [&]() -> std::optional<ParallelStep> {
    walk.skip_rest(stopped);
    auto step = walk.next();
    if (!step) return std::nullopt;
    return [&, step = *std::move(step)] mutable {
      const std::size_t file = step.file;
      try {
        return in_order(file, run(std::move(step)));
      } catch (const Error&) {
        return in_order(file, [error = std::current_exception()] -> bool { std::rethrow_exception(error); });
      }
    };
  });
}

}  // namespace

FileWalk::FileWalk(const ShapeJob& job, std::vector<std::size_t> files, std::size_t threads)
    : job_(job), files_(std::move(files)), threads_(threads) {}

std::optional<WalkStep> FileWalk::next() {
  while (!open_.empty() && open_.front().is_over && open_.front().ahead.empty()) open_.pop_front();
  if (open_.empty()) open_more();
  if (open_.empty()) return std::nullopt;
  OpenFile& open = open_.front();
  if (open.ahead.empty()) return cut(open);
  WalkStep step = std::move(open.ahead.front());
  open.ahead.erase(open.ahead.begin());
  return step;
}

void FileWalk::skip_rest(std::size_t file) {
  if (!open_.empty() && open_.front().file == file) open_.pop_front();
}

void FileWalk::open_more() {
  std::uint64_t bytes = 0;
  while (opened_ < files_.size() && open_.size() < threads_ * most_files_opened_per_thread &&
         bytes < threads_ * most_bytes_opened_per_thread) {
    const std::size_t file = files_[opened_];
    const std::uint64_t size = job_.files[file]->content->size();
    const bool stands_alone = threads_ == 1 || size > small_file_bytes || !job_.surveys[file].kept.empty();
    if (stands_alone && !open_.empty()) break;
    open_.push_back({.file = file});
    ++opened_;
    if (stands_alone) return;
    bytes += size;
  }
  parallel_for(open_.size(), threads_, [&](std::size_t index) {
    OpenFile& open = open_[index];
    // Two steps are usually the file's one piece and its end.
    while (!open.is_over && open.ahead.size() < 2) open.ahead.push_back(cut(open));
  });
}

WalkStep FileWalk::cut(OpenFile& open) const {
  WalkStep step{.file = open.file, .index = open.steps++};
  if (const auto& kept = job_.surveys[open.file].kept; !open.reader && !kept.empty()) {
    open.is_over = step.index == kept.size();
    if (!open.is_over) step.piece = [&batch = kept[step.index]] { return batch; };
    return step;
  }
  try {
    const Delivery& file = *job_.files[open.file];
    if (!open.reader) open.reader = open_reader(file.content, file.name, job_.task.read);
    auto piece = open.reader->next();
    step.delimiter = delimiter_of(*open.reader);
    step.is_mixed = open.reader->is_mixed;
    if (piece) {
      step.piece = *std::move(piece);
      return step;
    }
    step.notices = std::move(open.reader->notices);
  } catch (const Error&) {
    step.piece = [error = std::current_exception()] -> Batch { std::rethrow_exception(error); };
  }
  open.is_over = true;
  open.reader.reset();
  return step;
}

void scan_files(ShapeJob& job, std::span<const std::size_t> files, const BatchWork& work,
                const std::function<void(WalkStep&)>& at_end) {
  const std::size_t threads = core_count();
  std::uint64_t bytes = 0;
  for (const std::size_t file : files) bytes += job.files[file]->content->size();
  // A core that takes a whole file also does what cannot be split, such as inflating it.
  const std::uint64_t most_for_one_core = std::max(small_file_bytes, bytes / (4 * threads));
  std::vector<std::size_t> small;
  std::vector<std::size_t> large;
  for (const std::size_t file : files) {
    (job.files[file]->content->size() <= most_for_one_core ? small : large).push_back(file);
  }
  parallel_for(small.size(), threads, [&](std::size_t index) { scan_in_order(job, {small[index]}, 1, work, at_end); });
  if (!large.empty()) scan_in_order(job, std::move(large), threads, work, at_end);
}

}  // namespace landfall
