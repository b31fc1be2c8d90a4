#include <algorithm>
#include <atomic>
#include <cstring>
#include <utility>

#include "format/csv/dialect.h"
#include "format/csv/field_writer.h"
#include "format/csv/vector_path.h"
#include "format/text_encoder.h"
#include "format/text_writing.h"

namespace landfall {
namespace {

/// The bytes that mean something in this output although a plain cell may hold them, such as "|".
std::string risky_bytes(const WriteOptions& options) {
  std::string risky;
  for (const char byte : options.delimiter.substr(0, 1) + options.row_delimiter[0] + options.quote) {
    const bool never_plain = static_cast<unsigned char>(byte) < ' ' || byte == ',' || byte == '"' || byte == '\\';
    if (!never_plain && !risky.contains(byte)) risky += byte;
  }
  return risky;
}

/// Plain cells are copied unseen. Counting the risky bytes in the output afterwards, which is far cheaper than looking
/// into each cell, shows whether any held one; if so, the rows are written again with every cell looked at.
class CsvEncoder final : public TextEncoder {
 public:
  CsvEncoder(std::vector<NamedType> columns, const WriteOptions& options)
      : columns_(std::move(columns)),
        fields_(options),
        dialect_({}, options.delimiter),
        delimiter_(options.delimiter),
        row_delimiter_(options.row_delimiter),
        risky_(risky_bytes(options)),
        copied_unseen_([null_size = fields_.null_word().size()](CellKind kind, std::size_t size) {
          return kind == CellKind::null ? size == 0 && null_size == 0 : size != 0 && size != null_size;
        }),
        row_bytes_(columns_.size() * (std::max(short_text_bytes, fields_.null_word().size()) + delimiter_.size()) +
                   row_delimiter_.size()),
        head_(options.header && !columns_.empty() ? header() : "") {}

  std::string head() const override { return head_; }

  void encode(std::span<const Column> columns, std::size_t first, std::size_t last, Buffer& out) const override {
    const std::vector<TextColumn> texts = text_rows(columns, first, last);
    const std::size_t start = out.size();
    if (!met_risky_cell_.load(std::memory_order_relaxed)) {
      Pass pass(*this, texts, first, out, true);
      pass.write(last - first);
      const std::size_t in_delimiters =
          risky_in(delimiter_.view()) * (texts.size() - 1) + risky_in(row_delimiter_.view());
      if (risky_in(out.view().substr(start)) == pass.risky_seen + in_delimiters * (last - first)) return;
      met_risky_cell_.store(true, std::memory_order_relaxed);
      out.resize(start);
    }
    Pass(*this, texts, first, out, false).write(last - first);
  }

 private:
  /// One writing of some rows.
  class Pass {
   public:
    Pass(const CsvEncoder& encoder, std::span<const TextColumn> columns, std::size_t first_row, Buffer& out,
         bool trusts_plain)
        : encoder_(encoder),
          columns_(columns),
          first_row_(first_row),
          buffer_(out),
          room_(out, encoder.row_bytes_),
          trusts_plain_(trusts_plain) {}

    void write(std::size_t rows) {
      if (!trusts_plain_ || encoder_.delimiter_.size() > sizeof(std::uint64_t) || columns_.empty()) {
        write_rows(rows, [&](char* out, std::size_t row) { return write_with_care(out, row, false); });
      } else if (lie_in_rows(columns_)) {
        const bool can_copy = encoder_.delimiter_.size() == 1 && encoder_.fields_.null_word().empty();
        const Cell* const end = &columns_.back().cell(rows - 1) + 1;
        const Cell* adjoining_end = columns_[0].cells;
        write_rows(rows, [&](char* out, std::size_t row) {
          const Cell* cells = &columns_[0].cell(row);
          const char* block = columns_[0].block;
          const Cell* const row_end = cells + columns_.size();
          if (can_copy && adjoining_end <= cells) adjoining_end = cells + csv::count_adjoining(cells, end - cells);
          if (row_end <= adjoining_end) return copy_row(out, block, {cells, row_end});
          return write_quickly(out, row, [=](std::size_t column) { return std::pair(cells[column], block); });
        });
      } else {
        write_rows(rows, [&](char* out, std::size_t row) {
          return write_quickly(out, row, [row, columns = columns_.data()](std::size_t column) {
            return std::pair(columns[column].cell(row), columns[column].block);
          });
        });
      }
    }

    std::size_t risky_seen = 0;  ///< In the values that were looked at.

   private:
    template <class WriteRow>
    void write_rows(std::size_t rows, const WriteRow& write_row) {
      const char delimiter = encoder_.delimiter_.data()[0];
      char* out = room_.start();
      for (std::size_t row = 0; row < rows; ++row) {
        out = room_.ensure(out);
        const std::size_t start = room_.offset(out);
        const std::size_t risky_before = risky_seen;
        out = write_row(out, row);
        char* text = buffer_.data() + start;
        if ((*text == ' ' || *text == '\t' || *text == delimiter) && looks_blank({text, out})) [[unlikely]] {
          risky_seen = risky_before;
          out = write_with_care(text, row, true);
        }
        out = put_padded(out, encoder_.row_delimiter_.view());
      }
      room_.finish(out);
    }

    bool looks_blank(std::string_view row) const { return columns_.size() > 1 && encoder_.dialect_.is_blank(row); }

    /// Copies a row as its file has it, and then puts in this output's delimiters.
    char* copy_row(char* out, const char* block, std::span<const Cell> cells) {
      const std::size_t start = cells.front().offset;
      const std::size_t size = cells.back().offset + cells.back().size - start;
      out = room_.ensure(out, size);
      std::memcpy(out, block + start, size);
      const char delimiter = encoder_.delimiter_.data()[0];
      HWY_UNROLL(4)
      for (std::size_t index = 1; index < cells.size(); ++index) out[cells[index].offset - start - 1] = delimiter;
      return out + size;
    }

    template <class CellAt>
    char* write_quickly(char* out, std::size_t row, const CellAt cell_at) {
      std::uint64_t delimiter = 0;
      std::memcpy(&delimiter, encoder_.delimiter_.data(), sizeof delimiter);
      const std::size_t delimiter_size = encoder_.delimiter_.size();
      const ShortCells& copied_unseen = encoder_.copied_unseen_;
      for (std::size_t column = 0, count = columns_.size(); column < count; ++column) {
        const auto [cell, block] = cell_at(column);
        if (copied_unseen.contains(cell)) [[likely]] {
          out = put_short(out, block + cell.offset, cell.size);
        } else {
          out = write_cell(out, row, column, false);
        }
        std::memcpy(out, &delimiter, sizeof delimiter);
        out += delimiter_size;
      }
      return out - delimiter_size;
    }

    char* write_with_care(char* out, std::size_t row, bool never_bare) {
      for (std::size_t column = 0; column < columns_.size(); ++column) {
        if (column > 0) out = put_padded(out, encoder_.delimiter_.view());
        out = write_cell(out, row, column, never_bare);
      }
      return out;
    }

    [[gnu::noinline]] char* write_cell(char* out, std::size_t row, std::size_t column, bool never_bare) {
      const csv::FieldWriter& fields = encoder_.fields_;
      const Cell cell = columns_[column].cell(row);
      const std::string_view value(columns_[column].block + cell.offset, cell.size);
      if (cell.kind == CellKind::null) return seen(out, put(out, fields.null_word()));
      const bool trusted = trusts_plain_ && cell.plain && !value.empty() && value != fields.null_word();
      if (!never_bare && (trusted || fields.is_ordinary(value))) return put_padded(room_.ensure(out, cell.size), value);
      out = room_.ensure(out, fields.most_bytes(value));
      try {
        return seen(out, fields.write(out, value, never_bare));
      } catch (Error& error) {
        error.where = {.line = first_row_ + row, .column = encoder_.columns_[column].name};
        throw;
      }
    }

    char* seen(const char* begin, char* end) {
      if (trusts_plain_ && begin != end) risky_seen += encoder_.risky_in({begin, end});
      return end;
    }

    const CsvEncoder& encoder_;
    std::span<const TextColumn> columns_;
    std::size_t first_row_;
    Buffer& buffer_;
    Room room_;
    bool trusts_plain_;
  };

  std::size_t risky_in(std::string_view text) const {
    std::size_t count = 0;
    for (const char byte : risky_) count += csv::count_byte(text, byte);
    return count;
  }

  std::string header() const {
    Buffer text;
    Room room(text, row_bytes_);
    char* out = room.start();
    for (const NamedType& column : columns_) {
      const Buffer name(column.name);
      out = room.ensure(out, fields_.most_bytes(name.view()));
      if (&column != columns_.data()) out = put(out, delimiter_.view());
      try {
        if (!name.empty() || columns_.size() == 1) out = fields_.write(out, name.view(), false);
      } catch (Error& error) {
        throw Error(Fault::usage, error.code, "In the header: " + error.cause,
                    error.remedy + " Or rename the column in fields.", {.column = column.name});
      }
    }
    room.finish(put(out, row_delimiter_.view()));
    return std::string(text.view());
  }

  std::vector<NamedType> columns_;
  csv::FieldWriter fields_;
  csv::Dialect dialect_;
  Buffer delimiter_;
  Buffer row_delimiter_;
  std::string risky_;
  ShortCells copied_unseen_;
  std::size_t row_bytes_;
  std::string head_;
  mutable std::atomic<bool> met_risky_cell_ = false;  ///< Where one did, more will. It never changes the output.
};

}  // namespace

std::unique_ptr<TextEncoder> csv_encoder(std::vector<NamedType> columns, const WriteOptions& options) {
  return std::make_unique<CsvEncoder>(std::move(columns), options);
}

}  // namespace landfall
