#include <arrow/buffer.h>
#include <arrow/io/interfaces.h>
#include <parquet/column_reader.h>
#include <parquet/file_reader.h>
#include <parquet/size_statistics.h>

#include <algorithm>
#include <utility>

#include "format/arrow/module.h"
#include "format/parquet/footer.h"
#include "format/parquet/leaf_reader.h"
#include "format/typed/lanes.h"

namespace landfall {
namespace {

/// A store's errors pass through the library as exceptions, and so keep their Fault.
class ContentFile final : public arrow::io::RandomAccessFile {
 public:
  explicit ContentFile(std::shared_ptr<Content> content) : content_(std::move(content)) {}

  arrow::Result<std::int64_t> GetSize() override { return content_->size(); }

  arrow::Result<std::int64_t> ReadAt(std::int64_t offset, std::int64_t size, void* into) override {
    return ReadAt(offset, size, true, into);
  }

  arrow::Result<std::shared_ptr<arrow::Buffer>> ReadAt(std::int64_t offset, std::int64_t size) override {
    return ReadAt(offset, size, true);
  }

  arrow::Result<std::int64_t> ReadAt(std::int64_t offset, std::int64_t size, bool may_be_short, void* into) override {
    const std::int64_t count = content_->read_at(offset, {static_cast<char*>(into), static_cast<std::size_t>(size)});
    if (count < size && !may_be_short) throw damaged_file("Parquet", "a part of it lies past its end");
    return count;
  }

  arrow::Result<std::shared_ptr<arrow::Buffer>> ReadAt(std::int64_t offset, std::int64_t size,
                                                       bool may_be_short) override {
    ARROW_ASSIGN_OR_RAISE(std::shared_ptr<arrow::Buffer> bytes, arrow::AllocateBuffer(size));
    ARROW_ASSIGN_OR_RAISE(size, ReadAt(offset, size, may_be_short, bytes->mutable_data()));
    return arrow::SliceBuffer(std::move(bytes), 0, size);
  }

  arrow::Status Close() override { return arrow::Status::OK(); }
  bool closed() const override { return false; }
  arrow::Status Seek(std::int64_t) override { return no_position(); }
  arrow::Result<std::int64_t> Tell() const override { return no_position(); }
  arrow::Result<std::int64_t> Read(std::int64_t, void*) override { return no_position(); }
  arrow::Result<std::shared_ptr<arrow::Buffer>> Read(std::int64_t) override { return no_position(); }

 private:
  static arrow::Status no_position() { return arrow::Status::NotImplemented("reading without an offset"); }

  std::shared_ptr<Content> content_;
};

std::unique_ptr<parquet::ParquetFileReader> open_file(std::shared_ptr<Content> content) {
  check_parquet_footer(*content);
  parquet::ReaderProperties properties;
  // Otherwise a column's whole share of a row group is read at once.
  properties.enable_buffered_stream();
  properties.set_page_checksum_verification(true);
  return parquet::ParquetFileReader::Open(std::make_shared<ContentFile>(std::move(content)), properties);
}

struct OpenFile {
  explicit OpenFile(std::shared_ptr<Content> content)
      : reader(open_file(std::move(content))), schema(*reader->metadata()) {}

  std::unique_ptr<parquet::ParquetFileReader> reader;
  ParquetSchema schema;
};

/// A row group that pieces are reading.
class RowGroup {
 public:
  RowGroup(std::shared_ptr<const OpenFile> file, int number, std::uint64_t rows_before)
      : file_(std::move(file)), rows_before_(rows_before) {
    const std::shared_ptr<parquet::RowGroupReader> group = file_->reader->RowGroup(number);
    const parquet::RowGroupMetaData& metadata = *group->metadata();
    const std::vector<Meaning>& meanings = file_->schema.leaves;
    if (metadata.num_rows() < 0 || (metadata.num_rows() > 0 && meanings.empty())) {
      throw damaged_file("Parquet", "a row group declares rows that it cannot hold");
    }
    rows_ = metadata.num_rows();
    if (rows_ == 0) return;

    std::vector<std::unique_ptr<LeafReader>> leaves;
    double bytes = 0;
    for (int leaf = 0; std::cmp_less(leaf, meanings.size()); ++leaf) {
      const parquet::ColumnDescriptor& column = *metadata.schema()->Column(leaf);
      leaves.push_back(LeafReader::open(column, meanings[leaf], group->GetColumnPageReader(leaf)));
      bytes += decoded_bytes(column, *metadata.ColumnChunk(leaf), *leaves.back());
    }
    step_ = piece_rows(meanings.size(), bytes / rows_);
    for (std::unique_ptr<LeafReader>& leaf : leaves) {
      lanes_.add([leaf = std::move(leaf), left = rows_, step = step_] mutable {
        const std::size_t rows = std::min<std::uint64_t>(left, step);
        left -= rows;
        return leaf->read(rows, left == 0);
      });
    }
  }

  std::uint64_t rows_through() const { return rows_before_ + rows_; }
  std::uint64_t pieces() const { return (rows_ + step_ - 1) / step_; }

  Batch read(std::size_t piece) {
    const std::size_t rows = std::min<std::uint64_t>(step_, rows_ - piece * step_);
    const std::uint64_t before = rows_before_ + piece * step_;
    const ParquetSchema& schema = file_->schema;
    try {
      std::vector<LeafSlice> slices = lanes_.take(piece);
      std::vector<DecodedColumn> columns;
      columns.reserve(schema.columns.size());
      for (const ParquetField& column : schema.columns) columns.push_back(assemble(schema, column, slices, rows));
      return typed_batch(schema.names, std::move(columns), rows, before);
    } catch (...) {
      rethrow_as_error("Parquet", before + 1);
    }
  }

 private:
  /// About how many bytes a column takes once decoded, beyond those of one number in each row.
  double decoded_bytes(const parquet::ColumnDescriptor& column, const parquet::ColumnChunkMetaData& chunk,
                       LeafReader& leaf) const {
    const auto values = static_cast<double>(chunk.num_values());
    const double in_lists = 16 * std::max(values - rows_, 0.0);
    if (chunk.type() == parquet::Type::FIXED_LEN_BYTE_ARRAY) return in_lists + values * column.type_length();
    if (chunk.type() != parquet::Type::BYTE_ARRAY) return in_lists;
    const auto sizes = chunk.size_statistics();
    if (sizes && sizes->unencoded_byte_array_data_bytes) return in_lists + *sizes->unencoded_byte_array_data_bytes;
    return in_lists + std::max<double>(chunk.total_uncompressed_size(), values * leaf.dictionary_entry_bytes());
  }

  std::shared_ptr<const OpenFile> file_;
  std::uint64_t rows_before_;
  std::uint64_t rows_ = 0;
  std::size_t step_ = 1;
  Lanes<LeafSlice> lanes_;
};

class ParquetReader final : public Reader {
 public:
  explicit ParquetReader(std::shared_ptr<Content> content) : file_(std::make_shared<OpenFile>(std::move(content))) {
    settings = {{"format", "parquet"}};
  }

  std::optional<Piece> next() override {
    while (!group_ || piece_ == group_->pieces()) {
      const std::uint64_t rows = group_ ? group_->rows_through() : 0;
      if (groups_ == file_->reader->metadata()->num_row_groups()) {
        if (rows > 0 || std::exchange(ended_, true)) return std::nullopt;
        return [names = file_->schema.names] { return empty_batch(names); };
      }
      try {
        group_ = std::make_shared<RowGroup>(file_, groups_++, rows);
      } catch (...) {
        rethrow_as_error("Parquet", rows + 1);
      }
      piece_ = 0;
    }
    return [group = group_, piece = piece_++] { return group->read(piece); };
  }

 private:
  std::shared_ptr<const OpenFile> file_;
  std::shared_ptr<RowGroup> group_;
  int groups_ = 0;
  std::size_t piece_ = 0;
  bool ended_ = false;
};

}  // namespace

std::unique_ptr<Reader> in_module::open_parquet(std::shared_ptr<Content> content) {
  try {
    return std::make_unique<ParquetReader>(std::move(content));
  } catch (...) {
    rethrow_as_error("Parquet");
  }
}

}  // namespace landfall
