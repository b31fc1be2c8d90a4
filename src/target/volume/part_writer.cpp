#include "target/volume/part_writer.h"

#include <algorithm>
#include <limits>

#include "target/store_files.h"

namespace landfall {

PartWriter::PartWriter(Edit& edit, Settings settings)
    : edit_(edit), settings_(std::move(settings)), waiting_part_(edit.open_part()) {
  for (const auto& [index, cuts] : edit.cuts()) {
    Draft& draft = without_cuts(index);
    if (index == waiting_part_) {
      resume(draft);
      continue;
    }
    draft.write(settings_.frame.tail.view());
    if (draft.how.size == 0) draft.write(settings_.frame.nothing.view());
    edit.part(index).tail_bytes = settings_.frame.tail.size();
    edit.finish_part(index, draft);
  }
}

/// Copies a part up to its tail, leaving out each cut with one of the joints beside it.
Draft& PartWriter::without_cuts(std::size_t index) {
  Part& part = edit_.part(index);
  Draft& draft = edit_.rewrite(part.name, 0);
  RangeReader reader(edit_.layout().store(), edit_.file_of(index));
  const auto copy = [&](std::uint64_t from, std::uint64_t to) {
    reader.read(from, to - from, [&](std::string_view block) { draft.write(block); });
  };
  const std::uint64_t body_end = part.bytes - part.tail_bytes;
  std::map<std::uint64_t, std::uint64_t> gaps;
  std::uint64_t position = 0;
  std::uint64_t removed = 0;
  for (const Span& cut : edit_.cuts().at(index)) {
    const bool is_first = cut.start - removed == part.head_bytes;
    const std::uint64_t start = is_first ? cut.start : cut.start - part.joint_bytes;
    copy(position, start);
    position = std::min(start + cut.size + part.joint_bytes, body_end);
    removed += gaps[start] = position - start;
    part.rows -= cut.rows;
  }
  copy(position, body_end);
  edit_.close_gaps(index, gaps);
  return draft;
}

void PartWriter::resume(Draft& draft) {
  index_ = *std::exchange(waiting_part_, std::nullopt);
  draft_ = &draft;
  size_ = draft.how.size;
  // Cutting counts on joints of one size, which a later release of a codec might not keep.
  Part& part = edit_.part(index_);
  if (part.joint_bytes != settings_.frame.joint.size()) part.adopted_until = size_;
}

void PartWriter::open() {
  if (draft_ != nullptr) return;
  if (waiting_part_) {
    const Part& part = edit_.part(*waiting_part_);
    return resume(edit_.extend(*waiting_part_, part.bytes - part.tail_bytes));
  }
  index_ = edit_.add_part();
  draft_ = &edit_.rewrite(edit_.part(index_).name, settings_.size_hint);
  if (settings_.wrap) wrapper_ = settings_.wrap(*draft_, edit_.part(index_).name);
  size_ = 0;
  put(settings_.frame.head.view());
  edit_.part(index_).head_bytes = size_;
}

void PartWriter::put(std::string_view bytes) {
  (wrapper_ ? *wrapper_ : *draft_).write(bytes);
  size_ += bytes.size();
}

bool PartWriter::is_part_empty() {
  if (draft_ != nullptr) return size_ == edit_.part(index_).head_bytes;
  return !waiting_part_ || edit_.part(*waiting_part_).rows == 0;
}

std::uint64_t PartWriter::room() {
  if (settings_.limit == 0) return std::numeric_limits<std::uint64_t>::max();
  const Frame& frame = settings_.frame;
  std::uint64_t used = (draft_ != nullptr ? size_ : frame.head.size()) + frame.tail.size();
  if (waiting_part_) used = edit_.part(*waiting_part_).bytes;
  if (!is_part_empty()) used += frame.joint.size();
  return settings_.limit - std::min(used, settings_.limit);
}

void PartWriter::write(const Parcel* parcel, std::string_view bytes, std::uint64_t rows) {
  if (bytes.empty()) return;
  open();
  if (parcel != span_owner_) end_span();
  const std::string_view joint = is_part_empty() ? "" : settings_.frame.joint.view();
  put(joint);
  if (span_owner_ == nullptr) {
    span_owner_ = parcel;
    span_ = {.part = edit_.part(index_).id, .start = size_};
    if (settings_.keeps_checks) span_check_ = Digest::start();
  } else if (span_check_) {
    span_check_->add(joint);
  }
  put(bytes);
  if (span_check_) span_check_->add(bytes);
  span_.rows += rows;
  edit_.part(index_).rows += rows;
}

void PartWriter::end_span() {
  if (span_owner_ == nullptr) return;
  span_.size = size_ - span_.start;
  if (span_check_) span_.check = span_check_->finish();
  edit_.note_span(std::exchange(span_owner_, nullptr), std::move(span_));
}

void PartWriter::end_part() {
  waiting_part_.reset();
  if (draft_ == nullptr) return;
  end_span();
  const Frame& frame = settings_.frame;
  Part& part = edit_.part(index_);
  put(frame.tail.view());
  if (size_ == 0) {
    put(frame.nothing.view());
    part.head_bytes = size_;
  }
  part.joint_bytes = frame.joint.size();
  part.tail_bytes = frame.tail.size();
  if (wrapper_) std::exchange(wrapper_, nullptr)->finish();
  edit_.finish_part(index_, *std::exchange(draft_, nullptr));
}

void PartWriter::finish() {
  if (edit_.output().parts.empty()) open();
  end_part();
}

}  // namespace landfall
