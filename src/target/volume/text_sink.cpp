#include <fmt/format.h>

#include <algorithm>
#include <mutex>

#include "base/text.h"
#include "bytes/encoding.h"
#include "format/text_encoder.h"
#include "rows/spell.h"
#include "target/volume/existing_part.h"
#include "target/volume/part_writer.h"
#include "target/volume/row_sink.h"
#include "target/volume/zip_output.h"

namespace landfall {
namespace {

/// Hands the same few buffers round, since a fresh one costs a page fault for every 4 KiB.
class BufferPool {
 public:
  Buffer take() {
    const std::lock_guard lock(mutex_);
    if (free_.empty()) return {};
    Buffer buffer = std::move(free_.back());
    free_.pop_back();
    buffer.resize(0);
    return buffer;
  }
  void give(Buffer buffer) {
    const std::lock_guard lock(mutex_);
    free_.push_back(std::move(buffer));
  }

 private:
  std::mutex mutex_;
  std::vector<Buffer> free_;
};

std::string_view character_at(std::string_view text, std::size_t offset) {
  std::size_t end = offset + 1;
  while (end < text.size() && (text[end] & 0xC0) == 0x80) ++end;
  return text.substr(offset, end - offset);
}

class TextSink final : public RowSink {
 public:
  TextSink(Edit& edit, const OutputFormat& format, const Adoption* adoption, const TargetContext& context)
      : context_(context),
        format_(format),
        columns_(named_types(edit.output().columns)),
        encoder_((format.kind == OutputFormat::Kind::json ? json_encoder : csv_encoder)(columns_, format_.options)),
        writer_(edit, settings()) {
    if (adoption != nullptr) writer_.resume(mended(edit, *adoption));
  }

  Placement prepare(const ShapedBatch& batch) override {
    return [this, bytes = pack_rows(batch, 0, batch.rows)](const Parcel& parcel, const ShapedBatch& batch) mutable {
      if (bytes.size() <= writer_.room()) {
        writer_.write(&parcel, bytes.view(), batch.rows);
      } else {
        split(parcel, batch, bytes.size());
      }
      recycle(std::move(bytes));
    };
  }

  void finish() override { writer_.finish(); }

 private:
  bool is_plain() const { return format_.options.encoding.empty() && format_.codec == Codec::none; }

  void recycle(Buffer bytes) {
    if (is_plain() && !bytes.empty()) pool_.give(std::move(bytes));
  }

  PartWriter::Settings settings() const {
    PartWriter::Settings settings{.frame = {.head = pack(encoder_->head(), true),
                                            .joint = pack(encoder_->joint(), false),
                                            .tail = pack(encoder_->tail(), false)},
                                  .limit = format_.options.max_file_size,
                                  .keeps_checks = appends(context_.task)};
    if (format_.codec != Codec::none && settings.frame.head.empty())
      settings.frame.nothing = compress(format_.codec, "");
    if (format_.is_zip) {
      const bool is_json = format_.kind == OutputFormat::Kind::json;
      settings.wrap = [ending = is_json ? (format_.is_json_array() ? ".json" : ".jsonl") : ".csv"](
                          Output& draft, const std::string& name) { return zip_output(draft, name, ending); };
    }
    return settings;
  }

  /// Text as it goes into the file. A character that the encoding lacks is traced to its value in `batch`, if any.
  Buffer pack(std::string_view text, bool starts_file, const ShapedBatch* batch = nullptr) const {
    Buffer encoded;
    if (!format_.options.encoding.empty()) {
      auto result = encode_text(text, format_.options.encoding, starts_file);
      if (!result) throw lacking(character_at(text, result.error()), batch);
      encoded = std::move(*result);
      text = encoded.view();
    }
    if (format_.codec != Codec::none && !text.empty()) return compress(format_.codec, text);
    return encoded.empty() ? Buffer(text) : std::move(encoded);
  }

  Buffer pack_rows(const ShapedBatch& batch, std::size_t first, std::size_t last) {
    if (first == last) return {};
    Buffer text = pool_.take();
    try {
      encoder_->encode(batch.columns, first, last, text);
    } catch (Error& error) {
      error.where = locate(batch, error.where.line, error.where.column);
      throw;
    }
    if (is_plain()) return text;
    Buffer packed = pack(text.view(), false, &batch);
    pool_.give(std::move(text));
    return packed;
  }

  static Location locate(const ShapedBatch& batch, std::size_t row, const std::string& column) {
    Location where = batch.origin->locate(row);
    where.column = column;
    return where;
  }

  Error lacking(std::string_view character, const ShapedBatch* batch) const {
    Error error(Fault::bad_file, "write.unencodable",
                fmt::format("{} has no character {}.", format_.options.encoding, excerpt(character)),
                "Set write.encoding to one that has it, such as UTF-8 or GB18030.");
    std::size_t first_row = batch != nullptr ? batch->rows : 0;
    for (std::size_t index = 0; index < columns_.size(); ++index) {
      if (error.where.column.empty() && columns_[index].name.contains(character))
        error.where.column = columns_[index].name;
      if (batch == nullptr) continue;
      const TextColumn text = as_text(batch->columns[index], batch->rows);
      for (std::size_t row = 0; row < first_row; ++row) {
        if (text.is_null(row) || !text.text(row).contains(character)) continue;
        first_row = row;
        error.where = locate(*batch, row, columns_[index].name);
      }
    }
    return error;
  }

  /// Spreads over parts a batch that took `bytes` as a whole.
  void split(const Parcel& parcel, const ShapedBatch& batch, std::uint64_t bytes) {
    std::uint64_t row_bytes = std::max<std::uint64_t>(bytes / batch.rows, 1);
    for (std::size_t first = 0; first < batch.rows;) {
      const std::uint64_t room = writer_.room();
      const std::size_t count = std::clamp<std::uint64_t>(room / row_bytes, 1, batch.rows - first);
      Buffer packed = pack_rows(batch, first, first + count);
      if (packed.size() <= room || (count == 1 && writer_.is_part_empty())) {
        if (packed.size() > room) {
          context_.notices.add("volume.oversized_row", "A row is larger than write.max_file_size, and so is its part.",
                               parcel.place);
        }
        writer_.write(&parcel, packed.view(), count);
        first += count;
      } else if (count == 1) {
        writer_.end_part();
      }
      row_bytes = packed.size() / count + 1;
      recycle(std::move(packed));
    }
  }

  /// A draft of another program's file that is ready for more rows: with its last line ended, or its array reopened.
  Draft& mended(Edit& edit, const Adoption& adoption) {
    const std::size_t index = *edit.open_part();
    if (!format_.is_json_array()) {
      Draft& draft = edit.extend(index, edit.file_of(index).size);
      const std::string& line_end = format_.options.row_delimiter;
      const bool is_ended =
          adoption.ending.ends_with(line_end) || (line_end == "\r\n" && adoption.ending.ends_with('\n'));
      if (!is_ended) draft.write(pack(line_end, false).view());
      return draft;
    }

    Draft& draft = edit.rewrite(edit.part(index).name, 0);
    const auto input = open_text(edit.layout().store(), edit.file_of(index), format_);
    const std::size_t closing = adoption.ending.size() - adoption.ending.rfind(']');
    std::string text;
    Buffer block;
    block.resize(std::size_t{1} << 20);
    while (const std::size_t count = input->fill(block.span())) {
      text.append(block.data(), count);
      std::size_t ready = text.size() - std::min(closing, text.size());
      while (ready > 0 && (text[ready] & 0xC0) == 0x80) --ready;
      draft.write(pack(std::string_view(text).substr(0, ready), draft.how.size == 0).view());
      text.erase(0, ready);
    }
    return draft;
  }

  const TargetContext& context_;
  const OutputFormat& format_;
  std::vector<NamedType> columns_;
  std::unique_ptr<TextEncoder> encoder_;
  BufferPool pool_;
  PartWriter writer_;
};

}  // namespace

std::unique_ptr<RowSink> text_sink(Edit& edit, const OutputFormat& format, const Adoption* adoption,
                                   const TargetContext& context) {
  return std::make_unique<TextSink>(edit, format, adoption, context);
}

}  // namespace landfall
