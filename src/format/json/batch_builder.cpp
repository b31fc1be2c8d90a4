#include "format/json/batch_builder.h"

#include <algorithm>
#include <cstdlib>
#include <new>
#include <utility>

#include "base/text.h"
#include "format/json/mistakes.h"

namespace landfall::json {

struct BatchBuilder::Storage final : RowOrigin {
  struct Span {
    std::uint32_t start;
    std::uint32_t end;
  };

  explicit Storage(Chunk chunk) : chunk(std::move(chunk)), text_size(this->chunk.text.size()) {}

  std::uint64_t line_at(std::size_t offset) const {
    std::call_once(breaks_found, [&] {
      const std::string_view text = chunk.text.view().substr(0, text_size);
      for (std::size_t at = 0; (at = text.find('\n', at)) != std::string_view::npos; ++at) breaks.push_back(at);
    });
    return chunk.first_line + (std::ranges::lower_bound(breaks, offset) - breaks.begin());
  }
  std::string spelling(Span span) const {
    return std::string(trim(chunk.text.view().substr(span.start, span.end - span.start)));
  }
  Location locate(std::size_t row) const override { return {.line = line_at(rows[row].start)}; }
  std::string raw(std::size_t row) const override { return spelling(rows[row]); }

  Chunk chunk;
  std::size_t text_size;
  std::vector<Span> rows;
  std::vector<Cell> dense_cells;
  std::unique_ptr<Cell, decltype(&std::free)> sparse_cells{nullptr, std::free};
  mutable std::once_flag breaks_found;
  mutable std::vector<std::uint32_t> breaks;
};

std::shared_ptr<const std::vector<std::string>> SharedNames::share(std::vector<std::string> names) {
  const std::scoped_lock lock(mutex_);
  if (!latest_ || *latest_ != names) latest_ = std::make_shared<const std::vector<std::string>>(std::move(names));
  return latest_;
}

BatchBuilder::BatchBuilder(Chunk chunk) : storage_(std::make_shared<Storage>(std::move(chunk))) {
  constexpr std::size_t usual_member_bytes = 16;
  cells_.reserve(storage_->text_size / usual_member_bytes);
  columns_.reserve(cells_.capacity());
}

Chunk& BatchBuilder::chunk() { return storage_->chunk; }

std::uint64_t BatchBuilder::line_at(std::size_t offset) const { return storage_->line_at(offset); }

std::uint32_t BatchBuilder::column_named(std::string_view name) {
  const auto [entry, added] = column_by_name_.try_emplace(std::string(name), names_.size());
  if (added) {
    if (names_.size() == most_columns) throw too_many_keys();
    names_.emplace_back(name);
  }
  return entry->second;
}

void BatchBuilder::keep_row(std::size_t start, std::size_t end) {
  storage_->rows.emplace_back(start, end);
  row_ends_.push_back(cells_.size());
  kept_names_ = names_.size();
}

void BatchBuilder::reject_row(std::size_t start, std::size_t end, Error error) {
  bad_rows_.emplace_back(std::move(error), storage_->spelling(Storage::Span(start, end)), row_ends_.size());
  cells_.resize(row_ends_.empty() ? 0 : row_ends_.back());
  columns_.resize(cells_.size());
  for (; names_.size() > kept_names_; names_.pop_back()) column_by_name_.erase(names_.back());
}

/// Whether every row has every key, in the same order.
bool BatchBuilder::is_dense() const {
  const auto width = static_cast<std::ptrdiff_t>(names_.size());
  return cells_.size() == row_ends_.size() * names_.size() &&
         std::equal(columns_.begin() + width, columns_.end(), columns_.begin()) &&
         std::is_sorted(columns_.begin(), columns_.begin() + width);
}

Batch BatchBuilder::finish(SharedNames& shared) && {
  const std::size_t rows = row_ends_.size();
  const std::size_t width = names_.size();
  Buffer& block = storage_->chunk.text;
  block.append(rewritten.view());

  const bool dense = is_dense();
  if (dense) {
    storage_->dense_cells = std::move(cells_);
  } else {
    // A cell of zeros is NULL, so pages that no value falls on take no memory.
    storage_->sparse_cells.reset(static_cast<Cell*>(std::calloc(rows * width + 1, sizeof(Cell))));
    Cell* const cells = storage_->sparse_cells.get();
    if (cells == nullptr) throw std::bad_alloc();
    for (std::size_t row = 0, at = 0; row < rows; ++row) {
      for (; at < row_ends_[row]; ++at) cells[columns_[at] * rows + row] = cells_[at];
    }
  }

  Batch batch{.names = shared.share(std::move(names_)), .names_are_keys = true, .rows = rows};
  batch.columns.reserve(width);
  for (std::size_t column = 0; column < width; ++column) {
    const Cell* first = dense ? &storage_->dense_cells[column] : storage_->sparse_cells.get() + column * rows;
    batch.columns.emplace_back(TextColumn{block.data(), first, dense ? width : 1, storage_});
  }
  batch.bad_rows = std::move(bad_rows_);
  batch.origin = std::move(storage_);
  return batch;
}

}  // namespace landfall::json
