#include "format/typed/typed_batch.h"

#include <fmt/format.h>

#include <algorithm>
#include <exception>
#include <map>
#include <utility>

#include "base/text.h"
#include "format/json/json_string.h"
#include "rows/select.h"
#include "rows/spell.h"

namespace landfall {
namespace {

/// Keeps a piece's rows, good and bad, to spell any that is rejected.
class TypedOrigin final : public RowOrigin {
 public:
  TypedOrigin(const Batch& batch, std::uint64_t rows_before)
      : names_(batch.names), columns_(batch.columns), rows_before_(rows_before) {}

  Location locate(std::size_t row) const override { return location_of(stored_row(row)); }
  std::string raw(std::size_t row) const override { return json_of(stored_row(row)); }

  Location location_of(std::size_t stored) const { return {.line = rows_before_ + stored + 1, .counts_rows = true}; }

  std::string json_of(std::size_t stored) const {
    Buffer json("{");
    for (std::size_t index = 0; index < columns_.size(); ++index) {
      if (index > 0) json.append(",");
      json.append(json_key((*names_)[index]));
      std::visit([&](const auto& column) { append_value(json, column, stored); }, columns_[index]);
    }
    json.append("}");
    return std::string(json.view());
  }

  std::vector<std::size_t> good_rows;  ///< Empty when all are.

 private:
  std::size_t stored_row(std::size_t row) const { return good_rows.empty() ? row : good_rows[row]; }

  static void append_value(Buffer& json, const TextColumn& column, std::size_t row) {
    if (column.is_null(row)) return json.append("null");
    column.cell(row).kind == CellKind::json ? json.append(column.text(row))
                                            : append_json_string(json, column.text(row));
  }

  static void append_value(Buffer& json, const TypedColumn& column, std::size_t row) {
    if (column.is_null(row)) return json.append("null");
    char room[spelling_room];
    append_json_string(json, {room, spell_value(room, column, row)});
  }

  Names names_;
  std::vector<Column> columns_;
  std::uint64_t rows_before_;
};

Error past_limit(std::string cause) {
  return {Fault::bad_file, "format.too_large", std::move(cause), "Ask the sender for a simpler layout."};
}

}  // namespace

Batch typed_batch(Names names, std::vector<DecodedColumn> columns, std::size_t rows, std::uint64_t rows_before) {
  Batch batch{.names = std::move(names), .rows = rows};
  std::map<std::size_t, std::pair<std::size_t, const BadValue*>> first_bad_values;
  for (std::size_t index = 0; index < columns.size(); ++index) {
    batch.columns.push_back(std::move(columns[index].column));
    for (const BadValue& bad : columns[index].bad_values) first_bad_values.try_emplace(bad.row, index, &bad);
  }
  const auto origin = std::make_shared<TypedOrigin>(batch, rows_before);
  batch.origin = origin;
  if (first_bad_values.empty()) return batch;

  for (std::size_t row = 0; row < rows; ++row) {
    const auto found = first_bad_values.find(row);
    if (found == first_bad_values.end()) {
      origin->good_rows.push_back(row);
      continue;
    }
    const auto [column, bad] = found->second;
    Location where = origin->location_of(row);
    where.column = (*batch.names)[column];
    batch.bad_rows.push_back(
        {Error(Fault::bad_file, bad->code, bad->cause,
               "Ask the sender to correct it, or set read.max_bad_rows to put such rows aside.", std::move(where)),
         origin->json_of(row), origin->good_rows.size()});
  }
  batch.rows = origin->good_rows.size();
  for (Column& column : batch.columns) column = select_rows(column, origin->good_rows);
  return batch;
}

Batch empty_batch(Names names) {
  std::vector<DecodedColumn> columns(names->size(), CellWriter().finish());
  return typed_batch(std::move(names), std::move(columns), 0, 0);
}

std::size_t piece_rows(std::size_t columns, double text_bytes_a_row) {
  constexpr double cached_bytes = 1 << 20;
  constexpr double most_bytes = 4 << 20;
  constexpr double fair_run = 512;
  constexpr double most_rows = 8192;
  const double row_bytes = 1 + 16.0 * columns + std::max(text_bytes_a_row, 0.0);
  return std::clamp(std::max(cached_bytes / row_bytes, std::min(fair_run, most_bytes / row_bytes)), 1.0, most_rows);
}

void check_column_count(std::size_t columns) {
  if (columns <= most_columns) return;
  throw past_limit(fmt::format("The file has {}, and the limit is {}.", counted(columns, "column"),
                               counted(most_columns, "column")));
}

void check_nesting(std::size_t depth) {
  if (depth > most_nesting) throw past_limit(fmt::format("Values are nested more than {} deep.", most_nesting));
}

Error damaged_file(std::string_view format, std::string_view detail) {
  constexpr std::size_t most_detail = 300;
  detail = trim(detail.substr(0, most_detail));
  if (detail.ends_with('.')) detail.remove_suffix(1);
  return {Fault::bad_file, ascii_lower(format) + ".damaged",
          fmt::format("This {} file is damaged or cut short: {}.", format, printable(detail)),
          "Ask the sender to send it again."};
}

void rethrow_as_error(std::string_view format, std::uint64_t row) {
  const auto located = [row](Error error) {
    if (error.fault == Fault::bad_file && error.where.line == 0 && row != 0) {
      error.where.line = row;
      error.where.counts_rows = true;
    }
    return error;
  };
  try {
    throw;
  } catch (const Error& error) {
    throw located(error);
  } catch (const std::bad_alloc&) {
    throw located(damaged_file(format, "it declares more data than memory can hold"));
  } catch (const std::exception& error) {
    throw located(damaged_file(format, error.what()));
  }
}

}  // namespace landfall
