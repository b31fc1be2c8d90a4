#pragma once

#include <cstddef>
#include <deque>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "format/reader.h"
#include "shape/shape_job.h"

namespace landfall {

/// A piece of a file, or its end.
struct WalkStep {
  std::size_t file = 0;
  std::size_t index = 0;
  Piece piece;  ///< Null at the end. A fault in cutting the file is a piece that throws, and its last step.
  char delimiter = 0;
  bool is_mixed = false;
  std::vector<Notice> notices;  ///< At the end.
};

/// The pieces of some files in order, from kept batches where there are any. One thread at a time.
class FileWalk {
 public:
  /// Runs of small files are opened on `threads` threads.
  FileWalk(const ShapeJob& job, std::vector<std::size_t> files, std::size_t threads);

  std::optional<WalkStep> next();
  /// Gives no more of the file whose step came last.
  void skip_rest(std::size_t file);

 private:
  struct OpenFile {
    std::size_t file = 0;
    std::unique_ptr<Reader> reader;
    std::vector<WalkStep> ahead;
    std::size_t steps = 0;
    bool is_over = false;
  };

  void open_more();
  WalkStep cut(OpenFile& open) const;

  const ShapeJob& job_;
  std::vector<std::size_t> files_;
  std::size_t threads_;
  std::size_t opened_ = 0;
  std::deque<OpenFile> open_;
};

/// Runs after those of its file's earlier batches, and says whether to go on with the file.
using BatchOutcome = std::move_only_function<bool()>;

/// Reads files on all cores: large ones piece by piece, small ones side by side. `work` runs on any thread, and
/// `at_end` after the last outcome of a file that was read whole. An Error from any of them fails its file.
void scan_files(ShapeJob& job, std::span<const std::size_t> files,
                const std::function<BatchOutcome(std::size_t file, Batch batch)>& work,
                const std::function<void(WalkStep& end)>& at_end = {});

}  // namespace landfall
