#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/notices.h"
#include "bytes/content.h"
#include "definition/task.h"
#include "rows/batch.h"

namespace landfall {

/// The costly part of reading some rows. It runs once, on any thread, and may outlive its Reader.
using Piece = std::move_only_function<Batch()>;

/// Cuts a file into pieces in order; the same bytes and options always give the same pieces. A file with columns and
/// no rows gives one empty batch. What spoils the whole file throws Fault::bad_file, from `next` or from a piece,
/// with a Location as RowOrigin gives it; a single bad row goes into Batch::bad_rows. One thread at a time.
class Reader {
 public:
  virtual ~Reader() = default;
  virtual std::optional<Piece> next() = 0;

  /// What was inferred or skipped that a user would not take for granted. Whole once `next` has returned nothing.
  std::vector<Notice> notices;
  /// The settings in force, by their `read` keys, for `preview`. Whole after the first `next`.
  std::vector<std::pair<std::string, std::string>> settings;
  /// Whether members of an archive differ in format or delimiter. Whole once `next` has returned nothing.
  bool is_mixed = false;
};

/// Decrypts, unpacks, decompresses and parses a file, by `options`, else its name, else its first bytes. The members
/// of an archive follow one another. `options` must outlive the reader and its pieces.
std::unique_ptr<Reader> open_reader(std::shared_ptr<Content> content, const std::string& name,
                                    const ReadOptions& options);

}  // namespace landfall
