#include "target/volume/existing_part.h"

#include <fmt/format.h>

#include "base/text.h"
#include "bytes/encoding.h"
#include "format/reader.h"

namespace landfall {
namespace {

constexpr std::size_t ending_bytes = 4096;

Error cannot_append(Store& store, const FileInfo& file, const std::string& why) {
  return {Fault::bad_file, "volume.cannot_append",
          fmt::format("It cannot be added to {}, which is not what the `write` settings describe. {}",
                      printable(store.place(file.path)), why),
          "Make the settings match that file, move it away, or set target.write_mode to overwrite."};
}

template <class Read>
auto reading(Store& store, const FileInfo& file, const Read& read) {
  try {
    return read();
  } catch (const Error& error) {
    throw error.fault == Fault::bad_file ? cannot_append(store, file, error.cause) : error;
  }
}

ReadOptions read_options(const OutputFormat& format) {
  if (format.kind == OutputFormat::Kind::parquet) return {.format = "parquet", .compression = "none"};
  if (format.kind == OutputFormat::Kind::json) return {.format = "json", .compression = "none"};
  const WriteOptions& write = format.options;
  const bool has_usual_line_ends = write.row_delimiter == "\n" || write.row_delimiter == "\r\n";
  return {.format = "csv",
          .compression = "none",
          .delimiter = write.delimiter,
          .row_delimiter = has_usual_line_ends ? "" : write.row_delimiter,
          .quote = write.escape_controls ? "" : write.quote,
          .escape = write.escape_controls ? "\\" : "",
          .header = write.header,
          .skip_rows = 0};
}

/// The columns that a Parquet file declares. Its text stays text, whatever the values look like.
void take_declared_types(Adoption& adoption, const Batch& batch) {
  for (std::size_t index = 0; index < batch.columns.size(); ++index) {
    TargetColumn& column = adoption.columns[index];
    column.has_values = true;
    if (const auto* typed = std::get_if<TypedColumn>(&batch.columns[index])) {
      column.type = typed->type;
      continue;
    }
    const auto& text = std::get<TextColumn>(batch.columns[index]);
    for (std::size_t row = 0; row < batch.rows; ++row) {
      if (text.cell(row).kind == CellKind::json) column.type = {TypeKind::json};
    }
  }
}

Adoption count_rows(const std::shared_ptr<Content>& content, const OutputFormat& format) {
  Adoption adoption;
  const ReadOptions options = read_options(format);
  const auto reader = open_reader(content, "", options);
  while (std::optional<Piece> piece = reader->next()) {
    const Batch batch = (*piece)();
    if (!batch.bad_rows.empty()) throw batch.bad_rows.front().error;
    adoption.rows += batch.rows;
    if (adoption.columns.empty() && batch.names) {
      const std::vector<std::string> keys = column_keys(*batch.names);
      for (std::size_t index = 0; index < keys.size(); ++index) {
        adoption.columns.push_back({.source_name = (*batch.names)[index], .key = keys[index]});
      }
    }
    if (format.kind == OutputFormat::Kind::parquet) take_declared_types(adoption, batch);
  }
  return adoption;
}

std::string text_at(Content& content, std::uint64_t offset) {
  std::string text(ending_bytes, '\0');
  text.resize(content.read_at(offset, text));
  return text;
}

}  // namespace

std::unique_ptr<Input> open_text(Store& store, const FileInfo& file, const OutputFormat& format) {
  auto bytes = store.open(file, 0);
  if (format.codec != Codec::none) bytes = decompress(format.codec, std::move(bytes));
  return decode_text(std::move(bytes), format.options.encoding);
}

Adoption inspect_part(Store& store, const FileInfo& file, const OutputFormat& format) {
  return reading(store, file, [&] {
    if (format.kind == OutputFormat::Kind::parquet) return count_rows(Spool().keep(*store.open(file, 0)), format);

    const auto text = Spool().keep(*open_text(store, file, format));
    if (text->size() == 0) return Adoption();
    Adoption adoption = count_rows(text, format);
    adoption.ending = text_at(*text, text->size() - std::min<std::uint64_t>(text->size(), ending_bytes));
    if (format.kind == OutputFormat::Kind::json && adoption.rows > 0) {
      const bool starts_array = trim(text_at(*text, 0)).starts_with('[');
      const bool fits = format.is_json_array() ? starts_array && trim(adoption.ending).ends_with(']')
                                               : starts_array != format.options.header;
      if (!fits) throw Error(Fault::bad_file, "", fmt::format("Its layout is not {}.", format.options.layout), "");
    }
    return adoption;
  });
}

void read_parquet_part(Store& store, const FileInfo& file, std::vector<TargetColumn> columns,
                       const std::function<void(const ShapedBatch&)>& take) {
  const Task task{.kind = TaskKind::convert, .read = read_options({.kind = OutputFormat::Kind::parquet})};
  Delivery part;
  part.place = store.place(file.path);
  part.content = Spool().keep(*store.open(file, 0));
  Delivery* const files = &part;
  Notices unheard;
  for (TargetColumn& column : columns) column.has_values = column.rigid = true;

  const auto shaper = Shaper::open(task, {&files, 1}, Need::values, unheard);
  shaper->survey();
  shaper->fit(columns, false);
  if (part.failure) throw cannot_append(store, file, part.failure->cause);
  const auto rows = shaper->rows();
  while (std::optional<ShapedPiece> piece = rows->next()) take((*piece)());
  rows->finish();
}

}  // namespace landfall
