#include "target/table/value_check.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstring>

#include "base/text.h"
#include "rows/spell.h"

namespace landfall {
namespace {

template <class Values, class Test>
std::optional<std::size_t> first_value(const Values& values, std::size_t rows, Test is_bad) {
  for (std::size_t row = 0; row < rows; ++row) {
    if (!values.is_null(row) && is_bad(row)) return row;
  }
  return std::nullopt;
}

/// Whether a float holds the number exactly, or reads back with the same digits.
bool survives_as_float(double value) {
  const auto narrow = static_cast<float>(value);
  if (std::isnan(value) || static_cast<double>(narrow) == value) return true;
  std::array<char, 32> digits{};
  double back = 0;
  std::from_chars(digits.begin(), std::to_chars(digits.begin(), digits.end(), narrow).ptr, back);
  return back == value;
}

bool has_finer_seconds(std::string_view text, int digits) {
  const std::size_t point = text.find('.');
  if (point == std::string_view::npos) return false;
  std::string_view fraction = text.substr(point + 1);
  fraction = fraction.substr(0, fraction.find_first_not_of("0123456789"));
  return fraction.find_first_not_of('0', digits) != std::string_view::npos;
}

std::size_t count_characters(std::string_view text) {
  return std::ranges::count_if(text, [](char byte) { return (byte & 0xC0) != 0x80; });
}

std::optional<std::size_t> first_outside(const TypedColumn& values, std::size_t rows, const ValueLimits& limits) {
  const auto* const integers = values.as<std::int64_t>();
  if (limits.least != ValueLimits().least) {
    return first_value(values, rows,
                       [&](std::size_t row) { return integers[row] < limits.least || integers[row] > limits.most; });
  }
  if (limits.single_precision) {
    return first_value(values, rows, [&](std::size_t row) { return !survives_as_float(values.as<double>()[row]); });
  }
  if (limits.second_digits < 6) {
    const auto unit = std::llround(std::pow(10, 6 - limits.second_digits));
    return first_value(values, rows, [&](std::size_t row) { return integers[row] % unit != 0; });
  }
  return std::nullopt;
}

std::optional<std::size_t> first_outside(const TextColumn& values, std::size_t rows, const ValueLimits& limits) {
  if (!limits.null_only && !limits.is_time && !limits.is_interval && limits.most_characters == 0) return std::nullopt;
  return first_value(values, rows, [&](std::size_t row) {
    const std::string_view text = values.text(row);
    if (limits.most_characters != 0) {
      return text.size() > limits.most_characters && count_characters(text) > limits.most_characters;
    }
    return limits.null_only || has_finer_seconds(text, limits.second_digits) ||
           (limits.is_time && text.find_first_not_of("0123456789:.") != std::string_view::npos);
  });
}

}  // namespace

std::optional<UnfitValue> find_unfit(const Column& values, std::size_t rows, const CatalogColumn& column) {
  std::optional<UnfitValue> first;
  const auto shown = [&](std::size_t row) { return excerpt(as_text(values, row + 1).text(row)); };
  const auto outside = std::visit([&](const auto& typed) { return first_outside(typed, rows, column.limits); }, values);
  if (outside && column.limits.null_only) {
    rows = *outside;
    first = {rows,
             fmt::format("The column's type is {}, and a cast to that might change {} unnoticed.", column.sql_type,
                         shown(rows)),
             "Make the column text or JSON, or leave it out with `fields`."};
  } else if (outside) {
    rows = *outside;
    first = {rows, fmt::format("{} does not fit the column's type, {}, as it is.", shown(rows), column.sql_type),
             "Give the table's column a wider type, or correct the file."};
  }
  for (std::size_t row = 0; column.limits.not_null && row < rows; ++row) {
    if (std::visit([&](const auto& typed) { return typed.is_null(row); }, values)) {
      return UnfitValue{row, "The row has no value here, and the table's column is NOT NULL.",
                        "Correct the file, or drop the constraint."};
    }
  }
  return first;
}

}  // namespace landfall
