#include "target/table/postgres/binary_copy.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <limits>
#include <vector>

namespace landfall::postgres {
namespace {

constexpr std::int32_t days_to_2000 = 10957;
constexpr std::int64_t microseconds_to_2000 = std::int64_t{days_to_2000} * 86'400'000'000;
/// A length, a numeric's four header words, and its 38 digits with padding on both sides of the point.
constexpr std::size_t most_typed_bytes = 4 + 8 + 2 * 11;

enum class Form { boolean, int16, int32, int64, float32, numeric, date, timestamp, text, jsonb };

Form form_of(const CatalogColumn& column) {
  switch (column.type.kind) {
    case TypeKind::boolean:
      return Form::boolean;
    case TypeKind::bigint:
      if (column.limits.most == std::numeric_limits<std::int16_t>::max()) return Form::int16;
      return column.limits.most == std::numeric_limits<std::int32_t>::max() ? Form::int32 : Form::int64;
    case TypeKind::decimal:
      return Form::numeric;
    case TypeKind::real:
      return column.limits.single_precision ? Form::float32 : Form::int64;
    case TypeKind::date:
      return Form::date;
    case TypeKind::timestamp:
    case TypeKind::timestamptz:
      return Form::timestamp;
    // Of json and jsonb, only jsonb has an order.
    case TypeKind::json:
      return column.comparable ? Form::jsonb : Form::text;
    default:
      return Form::text;
  }
}

template <class Integer>
char* put(char* out, Integer value) {
  value = std::byteswap(value);
  std::memcpy(out, &value, sizeof value);
  return out + sizeof value;
}

template <class Integer>
char* put_field(char* out, Integer value) {
  return put(put<std::int32_t>(out, sizeof value), value);
}

/// The extremes stand for the infinities, and a time too early to count becomes one that the server refuses.
template <class Integer>
Integer since_2000(Integer since_1970, Integer offset) {
  using Limits = std::numeric_limits<Integer>;
  if (since_1970 == Limits::max()) return since_1970;
  if (since_1970 <= -Limits::max()) return Limits::min();
  return std::max(since_1970, Limits::min() + offset + 1) - offset;
}

/// Base-10000 digits that are aligned at the point.
template <class Unsigned>
char* put_numeric(char* out, Unsigned magnitude, bool is_negative, int scale) {
  constexpr std::array<unsigned, 4> powers = {1, 10, 100, 1000};
  std::array<std::uint16_t, 12> digits;  // Lowest first.
  int count = 0;
  if (const int partial = scale % 4; partial != 0) {
    digits[count++] = static_cast<std::uint16_t>(magnitude % powers[partial] * powers[4 - partial]);
    magnitude /= powers[partial];
  }
  for (; magnitude != 0; magnitude /= 10000) digits[count++] = static_cast<std::uint16_t>(magnitude % 10000);
  out = put<std::int32_t>(out, 8 + 2 * count);
  out = put(out, static_cast<std::int16_t>(count));
  out = put(out, static_cast<std::int16_t>(count - 1 - (scale + 3) / 4));
  out = put<std::uint16_t>(out, is_negative ? 0x4000 : 0);
  out = put(out, static_cast<std::int16_t>(scale));
  while (count > 0) out = put(out, digits[--count]);
  return out;
}

char* put_decimal(char* out, __int128 value, int scale) {
  const auto magnitude = static_cast<unsigned __int128>(value < 0 ? -value : value);
  if (magnitude >> 64 == 0) return put_numeric(out, static_cast<std::uint64_t>(magnitude), value < 0, scale);
  return put_numeric(out, magnitude, value < 0, scale);
}

char* put_typed(char* out, Form form, const TypedColumn& column, std::size_t row) {
  if (column.is_null(row)) return put<std::int32_t>(out, -1);
  switch (form) {
    case Form::boolean:
      return put_field(out, column.as<std::uint8_t>()[row]);
    case Form::int16:
      return put_field(out, static_cast<std::int16_t>(column.as<std::int64_t>()[row]));
    case Form::int32:
      return put_field(out, static_cast<std::int32_t>(column.as<std::int64_t>()[row]));
    case Form::float32:
      return put_field(out, std::bit_cast<std::uint32_t>(static_cast<float>(column.as<double>()[row])));
    case Form::numeric:
      return put_decimal(out, column.as<__int128>()[row], column.type.scale);
    case Form::date:
      return put_field(out, since_2000(column.as<std::int32_t>()[row], days_to_2000));
    case Form::timestamp:
      return put_field(out, since_2000(column.as<std::int64_t>()[row], microseconds_to_2000));
    default: {
      std::int64_t bits = 0;  // Of a bigint or a double.
      std::memcpy(&bits, column.as<char>() + row * sizeof bits, sizeof bits);
      return put_field(out, bits);
    }
  }
}

char* put_text(char* out, Form form, const TextColumn& column, std::size_t row) {
  const Cell cell = column.cell(row);
  if (cell.kind == CellKind::null) return put<std::int32_t>(out, -1);
  if (form == Form::jsonb) {
    out = put<std::int32_t>(out, cell.size + 1);
    *out++ = 1;  // The format's version.
  } else {
    out = put<std::int32_t>(out, cell.size);
  }
  // Both sides are padded, and a copy of fixed size needs no call.
  constexpr std::size_t short_text = 32;
  if (cell.size <= short_text) {
    std::memcpy(out, column.block + cell.offset, short_text);
  } else {
    std::memcpy(out, column.block + cell.offset, cell.size);
  }
  return out + cell.size;
}

}  // namespace

Buffer encode_rows(const Rows& rows, std::span<const CatalogColumn> columns) {
  struct Field {
    Form form;
    const TextColumn* text;
    const TypedColumn* typed;
  };
  std::vector<Field> fields;
  std::size_t most_bytes = 2 * rows.count;
  for (std::size_t index = 0; index < rows.columns.size(); ++index) {
    const Column& values = rows.columns[index];
    const Field& field = fields.emplace_back(form_of(columns[index]), std::get_if<TextColumn>(&values),
                                             std::get_if<TypedColumn>(&values));
    most_bytes += rows.count * (field.form == Form::numeric ? most_typed_bytes : 12);
    for (std::size_t row = 0; field.text != nullptr && row < rows.count; ++row)
      most_bytes += field.text->cell(row).size;
  }
  Buffer encoded;
  encoded.reserve(most_bytes);
  char* out = encoded.data();
  for (std::size_t row = 0; row < rows.count; ++row) {
    out = put(out, static_cast<std::int16_t>(fields.size()));
    for (const Field& field : fields) {
      out = field.text != nullptr ? put_text(out, field.form, *field.text, row)
                                  : put_typed(out, field.form, *field.typed, row);
    }
  }
  encoded.resize(out - encoded.data());
  return encoded;
}

}  // namespace landfall::postgres
