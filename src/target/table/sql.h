#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/time.h"
#include "target/table/warehouse.h"

/// Pieces of SQL, and values on their way into it.
namespace landfall {

std::string quote_name(std::string_view name);
/// `a, b`, quoted, each after `prefix`.
std::string name_list(std::span<const CatalogColumn> columns, std::string_view prefix = "");
/// `a bigint, b text`.
std::string column_definitions(std::span<const CatalogColumn> columns);

/// `name` and `suffix`. Where that is too long, a checksum stands for the end of the name.
std::string fitted_name(std::string_view name, std::string_view suffix, std::size_t most_bytes);

/// Any bytes as text that a warehouse can hold: NUL, stray bytes and U+FFFD itself become U+FFFD and two hex digits.
std::string to_stored(std::string_view bytes);
std::string from_stored(std::string_view text);

/// A condition that `column` is one of the numbers, which lets a scan skip blocks.
std::string is_among(std::string_view column, std::span<const std::int64_t> numbers);
/// The same for text, as `to_stored` spells it.
std::string is_among(const Session& session, std::string_view column, std::span<const std::string> texts);

std::int64_t to_integer(std::string_view text);
std::int64_t to_microseconds(Instant time);

/// Bigints, or instants as microseconds.
TypedColumn integer_column(TypeKind kind, std::vector<std::int64_t> values);

/// Collects rows of text, bigint, boolean and timestamptz for landfall's own tables.
class RowsBuilder {
 public:
  explicit RowsBuilder(std::vector<CatalogColumn> columns);

  /// Each takes the next value, row by row. Text is stored as `to_stored` spells it.
  RowsBuilder& text(std::string_view value);
  RowsBuilder& integer(std::int64_t value);
  RowsBuilder& instant(Instant value) { return integer(to_microseconds(value)); }

  /// Inserts the rows so far, and forgets them.
  void insert_into(Session& session, const std::string& table);
  std::size_t bytes() const { return bytes_; }

 private:
  std::size_t advance();

  std::vector<CatalogColumn> columns_;
  std::vector<TextBuilder> texts_;
  std::vector<std::vector<std::int64_t>> integers_;
  std::size_t values_ = 0;
  std::size_t bytes_ = 0;
};

}  // namespace landfall
