#include "target/table/sql.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <simdutf.h>

#include <algorithm>
#include <charconv>
#include <memory>
#include <utility>

#include "base/text.h"
#include "bytes/digest.h"

namespace landfall {
namespace {

constexpr std::string_view stored_mark = "\uFFFD";

template <class Value>
TypedColumn owning_column(TypeKind kind, std::vector<Value> values) {
  auto owner = std::make_shared<const std::vector<Value>>(std::move(values));
  return {.type = {kind}, .values = owner->data(), .owner = owner};
}

}  // namespace

std::string quote_name(std::string_view name) { return fmt::format("\"{}\"", fmt::join(split(name, '"'), "\"\"")); }

std::string name_list(std::span<const CatalogColumn> columns, std::string_view prefix) {
  std::vector<std::string> names;
  names.reserve(columns.size());
  for (const CatalogColumn& column : columns) names.push_back(std::string(prefix) + quote_name(column.name));
  return fmt::format("{}", fmt::join(names, ", "));
}

std::string column_definitions(std::span<const CatalogColumn> columns) {
  std::vector<std::string> definitions;
  definitions.reserve(columns.size());
  for (const CatalogColumn& column : columns) definitions.push_back(quote_name(column.name) + " " + column.sql_type);
  return fmt::format("{}", fmt::join(definitions, ", "));
}

std::string fitted_name(std::string_view name, std::string_view suffix, std::size_t most_bytes) {
  if (name.size() + suffix.size() <= most_bytes) return fmt::format("{}{}", name, suffix);
  const std::string ending = fmt::format("_{:.8}{}", fingerprint(name), suffix);
  const std::string_view start = name.substr(0, most_bytes - ending.size());
  return std::string(start.substr(0, simdutf::trim_partial_utf8(start.data(), start.size()))) + ending;
}

std::string to_stored(std::string_view bytes) {
  std::string text;
  while (!bytes.empty()) {
    std::string_view valid = bytes.substr(0, simdutf::validate_utf8_with_errors(bytes.data(), bytes.size()).count);
    bytes.remove_prefix(valid.size());
    const auto escape = [&](std::string_view& from, std::size_t count) {
      for (const char byte : from.substr(0, count)) text.append(stored_mark).append(to_hex({&byte, 1}));
      from.remove_prefix(std::min(count, from.size()));
    };
    while (!valid.empty()) {
      if (valid[0] == '\0') {
        escape(valid, 1);
      } else if (valid.starts_with(stored_mark)) {
        escape(valid, stored_mark.size());
      } else {
        text += valid[0];
        valid.remove_prefix(1);
      }
    }
    escape(bytes, 1);
  }
  return text;
}

std::string from_stored(std::string_view text) {
  std::string bytes;
  for (std::size_t at = 0; (at = text.find(stored_mark)) != std::string_view::npos;) {
    const std::string_view digits = text.substr(at + stored_mark.size(), 2);
    unsigned byte = 0;
    std::from_chars(digits.begin(), digits.end(), byte, 16);
    bytes.append(text.substr(0, at)).push_back(static_cast<char>(byte));
    text.remove_prefix(at + stored_mark.size() + digits.size());
  }
  return bytes.append(text);
}

std::string is_among(std::string_view column, std::span<const std::int64_t> numbers) {
  if (numbers.empty()) return "false";
  std::vector sorted(std::from_range, numbers);
  std::ranges::sort(sorted);
  sorted.erase(std::ranges::unique(sorted).begin(), sorted.end());
  std::string range = fmt::format("{} BETWEEN {} AND {}", column, sorted.front(), sorted.back());
  if (std::cmp_equal(sorted.back() - sorted.front() + 1, sorted.size())) return range;
  return fmt::format("({} AND {} IN ({}))", range, column, fmt::join(sorted, ","));
}

std::string is_among(const Session& session, std::string_view column, std::span<const std::string> texts) {
  // One literal is far quicker to plan than thousands. No stored text has a comma after the mark.
  const std::string separator = std::string(stored_mark) + ",";
  std::vector<std::string> stored;
  stored.reserve(texts.size());
  for (const std::string& text : texts) stored.push_back(to_stored(text));
  const std::string all = session.literal(fmt::format("{}", fmt::join(stored, separator)));
  if (texts.size() == 1) return fmt::format("{} = {}", column, all);
  return fmt::format("{} IN (SELECT unnest(string_to_array({}, '{}')))", column, all, separator);
}

std::int64_t to_integer(std::string_view text) {
  std::int64_t number = 0;
  std::from_chars(text.begin(), text.end(), number);
  return number;
}

std::int64_t to_microseconds(Instant time) {
  return std::chrono::floor<std::chrono::microseconds>(time).time_since_epoch().count();
}

TypedColumn integer_column(TypeKind kind, std::vector<std::int64_t> values) {
  if (kind == TypeKind::boolean) return owning_column(kind, std::vector<std::uint8_t>(values.begin(), values.end()));
  return owning_column(kind, std::move(values));
}

RowsBuilder::RowsBuilder(std::vector<CatalogColumn> columns)
    : columns_(std::move(columns)), texts_(columns_.size()), integers_(columns_.size()) {}

std::size_t RowsBuilder::advance() {
  bytes_ += sizeof(std::int64_t);
  return values_++ % columns_.size();
}

RowsBuilder& RowsBuilder::text(std::string_view value) {
  texts_[advance()].add(to_stored(value), CellKind::string);
  bytes_ += value.size();
  return *this;
}

RowsBuilder& RowsBuilder::integer(std::int64_t value) {
  integers_[advance()].push_back(value);
  return *this;
}

void RowsBuilder::insert_into(Session& session, const std::string& table) {
  if (values_ == 0) return;
  Rows rows{.count = std::exchange(values_, 0) / columns_.size()};
  bytes_ = 0;
  for (std::size_t index = 0; index < columns_.size(); ++index) {
    const TypeKind kind = columns_[index].type.kind;
    if (kind == TypeKind::text) {
      rows.columns.emplace_back(std::exchange(texts_[index], {}).finish());
    } else {
      rows.columns.emplace_back(integer_column(kind, std::exchange(integers_[index], {})));
    }
  }
  std::optional<RowsPiece> only = [&] { return std::move(rows); };
  session.insert(table, columns_, [&] { return std::exchange(only, std::nullopt); }, std::nullopt);
}

}  // namespace landfall
