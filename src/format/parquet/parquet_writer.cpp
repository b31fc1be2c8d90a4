#include "format/parquet/parquet_writer.h"

#include <arrow/io/interfaces.h>
#include <fmt/format.h>
#include <parquet/column_writer.h>
#include <parquet/file_writer.h>

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "base/parallel.h"
#include "base/text.h"
#include "format/arrow/module.h"
#include "format/parquet/column_encoder.h"

namespace landfall {
namespace {

// A row group is held in memory, encoded, until it ends.
constexpr std::int64_t most_group_bytes = 64 << 20;
constexpr std::int64_t most_group_rows = 1 << 20;
// Batches wait until they are worth starting threads for.
constexpr std::uint64_t least_waiting_bytes = 64 << 10;
constexpr std::uint64_t most_waiting_bytes = 8 << 20;
constexpr std::size_t most_waiting_batches = 32;

class OutputStream final : public arrow::io::OutputStream {
 public:
  explicit OutputStream(Output& output) : output_(&output) {}

  using Writable::Write;
  arrow::Status Write(const void* bytes, std::int64_t size) override {
    // Once a write has failed, the library's destructors must not try more.
    Output* const output = std::exchange(output_, nullptr);
    if (output != nullptr) output->write({static_cast<const char*>(bytes), static_cast<std::size_t>(size)});
    output_ = output;
    written += size;
    return arrow::Status::OK();
  }
  arrow::Result<std::int64_t> Tell() const override { return written; }
  arrow::Status Close() override { return arrow::Status::OK(); }
  bool closed() const override { return false; }

  /// Drops all later writes.
  void abandon() { output_ = nullptr; }

  std::int64_t written = 0;

 private:
  Output* output_;
};

parquet::Compression::type codec_for(const std::string& word) {
  if (word.empty() || word == "snappy") return parquet::Compression::SNAPPY;
  if (word == "none") return parquet::Compression::UNCOMPRESSED;
  if (word == "gzip") return parquet::Compression::GZIP;
  if (word == "zstd") return parquet::Compression::ZSTD;
  if (word == "lz4") return parquet::Compression::LZ4;
  throw Error(Fault::usage, "parquet.compression", fmt::format("Parquet has no compression {}.", excerpt(word)),
              "Set write.compression to snappy, zstd, gzip, lz4 or none.");
}

std::shared_ptr<parquet::WriterProperties> properties_for(const std::string& compression, std::size_t columns) {
  const parquet::Compression::type codec = codec_for(compression);
  parquet::WriterProperties::Builder builder;
  builder.compression(codec)->enable_page_checksum()->disable_write_page_index();
  // Arrow's own choice is the slowest level.
  if (codec == parquet::Compression::GZIP) builder.compression_level(4);
  // A column with more distinct values than this is written plain. Its hash table is several times as large.
  builder.dictionary_pagesize_limit(std::clamp<std::int64_t>((16 << 20) / (columns + 1), 1 << 10, 256 << 10));
  return builder.build();
}

std::uint64_t plain_bytes(const Column& column, std::size_t rows) {
  std::uint64_t bytes = rows * sizeof(std::int64_t);
  if (const auto* text = std::get_if<TextColumn>(&column)) {
    for (std::size_t row = 0; row < rows; ++row) bytes += text->cell(row).size;
  }
  return bytes;
}

/// Runs library code. What a store throws passes through it unchanged.
void translating(auto work) {
  try {
    work();
  } catch (const parquet::ParquetException& error) {
    throw Error(Fault::fatal, "parquet.write", fmt::format("Parquet could not be written: {}", printable(error.what())),
                "Try another output format.");
  }
}

class Writer final : public ParquetWriter {
 public:
  Writer(Output& output, const std::vector<NamedType>& columns, const std::string& compression)
      : stream_(std::make_shared<OutputStream>(output)) {
    translating([&] {
      parquet::schema::NodeVector nodes;
      for (const NamedType& column : columns) nodes.push_back(parquet_node(column));
      const auto root = parquet::schema::GroupNode::Make("schema", parquet::Repetition::REQUIRED, nodes);
      file_ = parquet::ParquetFileWriter::Open(stream_, std::static_pointer_cast<parquet::schema::GroupNode>(root),
                                               properties_for(compression, columns.size()));
    });
  }

  Writer(const Writer&) = delete;
  Writer& operator=(const Writer&) = delete;
  // The library would give an unfinished file a footer, and so make it look whole.
  ~Writer() override { stream_->abandon(); }

  void write(std::span<const Column> columns, std::size_t rows) override {
    if (rows == 0) return;
    waiting_.push_back({{columns.begin(), columns.end()}, rows});
    bool borrowed = false;
    for (const Column& column : columns) {
      waiting_bytes_ += plain_bytes(column, rows);
      borrowed |= std::visit([](const auto& values) { return !values.owner; }, column);
    }
    // The wait starts short, so that `size` soon knows how well the data packs.
    const bool enough = waiting_bytes_ >= std::clamp(encoded_bytes_, least_waiting_bytes, most_waiting_bytes);
    if (borrowed || enough || waiting_.size() == most_waiting_batches) translating([&] { encode_waiting(); });
  }

  std::uint64_t size() const override {
    const auto packed = static_cast<double>(stream_->written + group_bytes_);
    return packed + waiting_bytes_ * (encoded_bytes_ == 0 ? 1 : packed / encoded_bytes_);
  }

  void finish() override {
    translating([&] {
      encode_waiting();
      file_->Close();
    });
    group_bytes_ = 0;
  }

 private:
  struct Rows {
    std::vector<Column> columns;
    std::size_t count;
  };

  void encode_waiting() {
    if (waiting_.empty()) return;
    if (group_ == nullptr) group_ = file_->AppendBufferedRowGroup();
    parallel_for(file_->num_columns(), waiting_bytes_ < least_waiting_bytes ? 1 : core_count(), [&](std::size_t index) {
      for (const Rows& rows : waiting_) encode_column(*group_->column(index), rows.columns[index], rows.count);
    });
    waiting_.clear();
    encoded_bytes_ += std::exchange(waiting_bytes_, 0);

    const auto open_pages = group_->estimated_buffered_stats();
    group_bytes_ = group_->total_compressed_bytes_written() + group_->total_compressed_bytes() +
                   open_pages.value_bytes + open_pages.dict_bytes;
    if (group_bytes_ >= most_group_bytes || group_->num_rows() >= most_group_rows) {
      std::exchange(group_, nullptr)->Close();
      group_bytes_ = 0;
    }
  }

  std::shared_ptr<OutputStream> stream_;
  std::unique_ptr<parquet::ParquetFileWriter> file_;
  parquet::RowGroupWriter* group_ = nullptr;
  std::int64_t group_bytes_ = 0;
  std::vector<Rows> waiting_;
  std::uint64_t waiting_bytes_ = 0;  ///< By `plain_bytes`, as is the next.
  std::uint64_t encoded_bytes_ = 0;
};

}  // namespace

std::unique_ptr<ParquetWriter> in_module::write_parquet(Output& output, const std::vector<NamedType>& columns,
                                                        const std::string& compression) {
  return std::make_unique<Writer>(output, columns, compression);
}

}  // namespace landfall
