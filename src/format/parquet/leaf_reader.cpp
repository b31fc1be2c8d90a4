#include "format/parquet/leaf_reader.h"

#include <parquet/column_page.h>
#include <parquet/column_reader.h>

#include <algorithm>
#include <cstring>
#include <limits>
#include <optional>
#include <type_traits>
#include <utility>

namespace landfall {
namespace {

using Layout = StoredValues::Layout;

/// Tells how the page that is being decoded is encoded, which ColumnReader keeps to itself.
class WatchedPages final : public parquet::PageReader {
 public:
  WatchedPages(std::unique_ptr<PageReader> pages, parquet::Encoding::type& encoding)
      : pages_(std::move(pages)), encoding_(encoding) {}

  std::shared_ptr<parquet::Page> NextPage() override {
    std::shared_ptr<parquet::Page> page = pages_->NextPage();
    if (const auto* data = dynamic_cast<const parquet::DataPage*>(page.get())) encoding_ = data->encoding();
    return page;
  }
  void set_max_page_header_size(std::uint32_t size) override { pages_->set_max_page_header_size(size); }

 private:
  std::unique_ptr<PageReader> pages_;
  parquet::Encoding::type& encoding_;
};

/// Nanoseconds since 1970, from nanoseconds of the day and a Julian day.
__int128 nanoseconds_of(const parquet::Int96& stored) {
  constexpr std::int64_t julian_day_of_1970 = 2'440'588;
  std::int64_t of_day = 0;
  std::memcpy(&of_day, stored.value.data(), sizeof of_day);
  const __int128 days = static_cast<std::int32_t>(stored.value[2]) - julian_day_of_1970;
  const __int128 nanoseconds = days * 86'400'000'000'000 + of_day;
  // Spark's latest microseconds wrap around as it moves them to the Julian epoch, and wrap back as it reads them.
  const bool wrapped = nanoseconds < __int128{std::numeric_limits<std::int64_t>::min()} * 1000;
  return wrapped ? nanoseconds + (__int128{1000} << 64) : nanoseconds;
}

/// What all physical types share: levels, and where rows end.
class LevelReader : public LeafReader {
 public:
  LevelReader(const parquet::ColumnDescriptor& column, std::unique_ptr<parquet::PageReader> pages, Layout layout)
      : column_(column),
        reader_(parquet::ColumnReader::Make(&column, std::make_unique<WatchedPages>(std::move(pages), encoding_))),
        layout_(layout) {}

  double dictionary_entry_bytes() override { return 0; }

  LeafSlice read(std::size_t rows, bool last) final {
    LeafSlice slice{StoredValues(layout_)};
    if (ahead_) slice = *std::exchange(ahead_, std::nullopt);
    slice.values.fixed.reserve(rows * slice.values.width());
    const bool repeats = column_.max_repetition_level() > 0;
    // A list may go on until the next row begins, so that row's first level is read too and kept for later.
    const std::size_t wanted = rows + repeats;
    std::size_t begun = slice.repetitions.size();
    while (begun < wanted && reader_->HasNext()) begun += read_levels(slice, wanted - begun);
    if (begun < rows) throw damaged_file("Parquet", "a column has fewer rows than its row group");
    if (repeats && slice.repetitions.front() != 0) throw damaged_file("Parquet", "a column starts within a list");
    if (begun > rows) ahead_ = split_last(slice);
    if (last && (ahead_ || reader_->HasNext())) {
      throw damaged_file("Parquet", "a column has more rows than its row group");
    }
    return slice;
  }

 protected:
  struct Request {
    std::int64_t levels;
    std::int16_t* definitions;
    std::int16_t* repetitions;
  };

  /// Reads up to the requested levels from the current page, appends their values, and returns how many levels.
  virtual std::int64_t read_values(const Request& request, StoredValues& values) = 0;

  template <class Physical>
  parquet::TypedColumnReader<Physical>& reader() {
    return static_cast<parquet::TypedColumnReader<Physical>&>(*reader_);
  }

  const parquet::ColumnDescriptor& column_;
  parquet::Encoding::type encoding_ = parquet::Encoding::UNKNOWN;

 private:
  /// Returns how many rows began.
  std::size_t read_levels(LeafSlice& slice, std::size_t most) {
    const std::size_t before = slice.definitions.size();
    if (before > most_row_bytes) StoredValues::cell_at(0, before);
    const auto resize = [&](std::size_t levels) {
      if (column_.max_definition_level() > 0) slice.definitions.resize(before + levels);
      if (column_.max_repetition_level() > 0) slice.repetitions.resize(before + levels);
    };
    const auto room = [&](std::vector<std::int16_t>& levels) { return levels.empty() ? nullptr : &levels[before]; };
    resize(most);
    const std::int64_t levels =
        read_values({static_cast<std::int64_t>(most), room(slice.definitions), room(slice.repetitions)}, slice.values);
    if (levels <= 0) throw damaged_file("Parquet", "a page has fewer values than it declares");
    resize(levels);
    if (slice.repetitions.empty()) return levels;
    return std::count(slice.repetitions.begin() + before, slice.repetitions.end(), 0);
  }

  LeafSlice split_last(LeafSlice& slice) const {
    LeafSlice last{StoredValues(layout_), {slice.definitions.back()}, {0}};
    slice.definitions.pop_back();
    slice.repetitions.pop_back();
    if (last.definitions.front() < column_.max_definition_level()) return last;
    StoredValues& values = slice.values;
    const std::size_t kept = values.fixed.size() - values.width();
    if (layout_ == Layout::bytes) {
      last.values.add_bytes(values.bytes(values.count() - 1));
    } else {
      last.values.fixed.append(values.fixed.view().substr(kept));
    }
    values.fixed.resize(kept);
    return last;
  }

  std::shared_ptr<parquet::ColumnReader> reader_;
  Layout layout_;
  std::optional<LeafSlice> ahead_;
};

/// Numbers and booleans, which are decoded straight into their column.
template <class Physical>
class NumberReader final : public LevelReader {
 public:
  using LevelReader::LevelReader;

 private:
  std::int64_t read_values(const Request& request, StoredValues& values) override {
    using Value = Physical::c_type;
    const std::size_t before = values.fixed.size();
    std::int64_t count = 0;
    const std::int64_t levels = reader<Physical>().ReadBatch(request.levels, request.definitions, request.repetitions,
                                                             values.extend<Value>(request.levels), &count);
    values.fixed.resize(before + count * sizeof(Value));
    return levels;
  }
};

class Int96Reader final : public LevelReader {
 public:
  using LevelReader::LevelReader;

 private:
  std::int64_t read_values(const Request& request, StoredValues& values) override {
    stored_.resize(request.levels);
    std::int64_t count = 0;
    const std::int64_t levels = reader<parquet::Int96Type>().ReadBatch(request.levels, request.definitions,
                                                                       request.repetitions, stored_.data(), &count);
    std::transform(stored_.begin(), stored_.begin() + count, values.extend<__int128>(count), nanoseconds_of);
    return levels;
  }

  std::vector<parquet::Int96> stored_;
};

/// Strings and other runs of bytes. A dictionary is copied and checked once, and its rows point into that copy.
template <class Physical>
class BytesReader final : public LevelReader {
 public:
  BytesReader(const parquet::ColumnDescriptor& column, std::unique_ptr<parquet::PageReader> pages, bool is_text)
      : LevelReader(column, std::move(pages), Layout::bytes), is_text_(is_text) {}

  double dictionary_entry_bytes() override {
    if (!reader<Physical>().HasNext() || !page_has_indices()) return 0;
    return static_cast<double>(dictionary().block->size()) / std::max<std::size_t>(dictionary().count(), 1);
  }

 private:
  using Value = Physical::c_type;
  static constexpr bool varies = std::is_same_v<Value, parquet::ByteArray>;

  bool page_has_indices() const {
    return encoding_ == parquet::Encoding::RLE_DICTIONARY || encoding_ == parquet::Encoding::PLAIN_DICTIONARY;
  }

  std::string_view view(const Value& value) const {
    if constexpr (varies) {
      return {reinterpret_cast<const char*>(value.ptr), value.len};
    } else {
      return {reinterpret_cast<const char*>(value.ptr), static_cast<std::size_t>(column_.type_length())};
    }
  }

  const StoredValues& dictionary() {
    if (dictionary_) return *dictionary_;
    const Value* entries = nullptr;
    std::int32_t size = 0;
    std::int64_t none = 0;
    reader<Physical>().ReadBatchWithDictionary(0, nullptr, nullptr, nullptr, &none, &entries, &size);
    dictionary_.emplace(Layout::bytes);
    dictionary_->block->reserve(0);
    for (const Value& entry : std::span(entries, size)) dictionary_->add_bytes(view(entry));
    if (is_text_) dictionary_->check_text();
    return *dictionary_;
  }

  std::int64_t read_values(const Request& request, StoredValues& values) override {
    const bool shares = dictionary_ && values.block == dictionary_->block;
    if (page_has_indices() && (shares || values.fixed.empty())) return read_indices(request, values);
    if (shares) unshare(values);
    decoded_.resize(request.levels);
    std::int64_t count = 0;
    const std::int64_t levels =
        reader<Physical>().ReadBatch(request.levels, request.definitions, request.repetitions, decoded_.data(), &count);
    const std::span<const Value> found(decoded_.data(), count);
    if (encoding_ == parquet::Encoding::PLAIN && !found.empty()) {
      copy_run(found, values);
    } else {
      for (const Value& value : found) values.add_bytes(view(value));
    }
    return levels;
  }

  std::int64_t read_indices(const Request& request, StoredValues& values) {
    const StoredValues& entries = dictionary();
    indices_.resize(request.levels);
    std::int64_t count = 0;
    const std::int64_t levels = reader<Physical>().ReadBatchWithDictionary(
        request.levels, request.definitions, request.repetitions, indices_.data(), &count, nullptr, nullptr);
    const std::size_t size = entries.count();
    const Cell* const known = entries.as<Cell>();
    Cell* cell = values.extend<Cell>(count);
    for (const std::uint32_t index : std::span(indices_.data(), count)) {
      if (index >= size) throw damaged_file("Parquet", "a value is not in its dictionary");
      *cell++ = known[index];
    }
    values.block = entries.block;
    values.is_text = entries.is_text;
    return levels;
  }

  static void unshare(StoredValues& values) {
    StoredValues copy(Layout::bytes);
    for (std::size_t index = 0; index < values.count(); ++index) copy.add_bytes(values.bytes(index));
    values = std::move(copy);
  }

  /// A plain page has its values end to end, so one copy takes them all. The lengths among them are blanked.
  void copy_run(std::span<const Value> run, StoredValues& values) const {
    constexpr std::string_view blank = varies ? "    " : "";
    const char* const first = view(run.front()).data() - blank.size();
    const std::size_t start = values.block->size();
    values.block->append({first, view(run.back()).end()});
    char* const block = values.block->data();
    Cell* cell = values.extend<Cell>(run.size());
    for (const Value& value : run) {
      const std::string_view bytes = view(value);
      const std::size_t offset = start + (bytes.data() - first);
      std::memcpy(block + offset - blank.size(), blank.data(), blank.size());
      *cell++ = StoredValues::cell_at(offset, bytes.size());
    }
  }

  bool is_text_;
  std::optional<StoredValues> dictionary_;
  std::vector<Value> decoded_;
  std::vector<std::int32_t> indices_;
};

}  // namespace

std::unique_ptr<LeafReader> LeafReader::open(const parquet::ColumnDescriptor& column, const Meaning& meaning,
                                             std::unique_ptr<parquet::PageReader> pages) {
  const bool is_text = meaning.kind == Meaning::Kind::text;
  switch (column.physical_type()) {
    case parquet::Type::BOOLEAN:
      return std::make_unique<NumberReader<parquet::BooleanType>>(column, std::move(pages), Layout::boolean);
    case parquet::Type::INT32:
      return std::make_unique<NumberReader<parquet::Int32Type>>(column, std::move(pages), Layout::int32);
    case parquet::Type::INT64:
      return std::make_unique<NumberReader<parquet::Int64Type>>(column, std::move(pages), Layout::int64);
    case parquet::Type::INT96:
      return std::make_unique<Int96Reader>(column, std::move(pages), Layout::int128);
    case parquet::Type::FLOAT:
      return std::make_unique<NumberReader<parquet::FloatType>>(column, std::move(pages), Layout::float32);
    case parquet::Type::DOUBLE:
      return std::make_unique<NumberReader<parquet::DoubleType>>(column, std::move(pages), Layout::float64);
    case parquet::Type::BYTE_ARRAY:
      return std::make_unique<BytesReader<parquet::ByteArrayType>>(column, std::move(pages), is_text);
    case parquet::Type::FIXED_LEN_BYTE_ARRAY:
      return std::make_unique<BytesReader<parquet::FLBAType>>(column, std::move(pages), is_text);
    default:
      throw damaged_file("Parquet", "a column is of no known type");
  }
}

}  // namespace landfall
