#include "format/parquet/column_encoder.h"

#include <parquet/column_writer.h>
#include <parquet/schema.h>

#include <bit>
#include <cstdint>
#include <memory>
#include <vector>

namespace landfall {
namespace {

using Logical = parquet::LogicalType;

constexpr int most_int64_digits = 18;

/// Writes `value_at(row)` for each row that is not NULL.
template <class Physical>
void encode(parquet::ColumnWriter& writer, const auto& column, std::size_t rows, auto value_at) {
  const auto levels = std::make_unique_for_overwrite<std::int16_t[]>(rows);
  const auto values = std::make_unique_for_overwrite<typename Physical::c_type[]>(rows);
  std::size_t count = 0;
  for (std::size_t row = 0; row < rows; ++row) {
    const bool present = !column.is_null(row);
    levels[row] = present;
    values[count] = value_at(row);
    count += present;
  }
  static_cast<parquet::TypedColumnWriter<Physical>&>(writer).WriteBatch(rows, levels.get(), nullptr, values.get());
}

template <class Physical, class Stored = Physical::c_type>
void encode_numbers(parquet::ColumnWriter& writer, const TypedColumn& column, std::size_t rows) {
  encode<Physical>(writer, column, rows, [values = column.as<Stored>()](std::size_t row) {
    return static_cast<Physical::c_type>(values[row]);
  });
}

void encode_wide_decimals(parquet::ColumnWriter& writer, const TypedColumn& column, std::size_t rows) {
  std::vector<unsigned __int128> big_endian(rows);
  const std::size_t unused = sizeof(__int128) - writer.descr()->type_length();
  encode<parquet::FLBAType>(writer, column, rows, [&](std::size_t row) {
    big_endian[row] = std::byteswap(column.as<__int128>()[row]);
    return parquet::FixedLenByteArray(reinterpret_cast<const std::uint8_t*>(&big_endian[row]) + unused);
  });
}

}  // namespace

std::shared_ptr<parquet::schema::Node> parquet_node(const NamedType& column) {
  const auto node = [&](parquet::Type::type physical, const std::shared_ptr<const Logical>& logical, int bytes = -1) {
    return parquet::schema::PrimitiveNode::Make(column.name, parquet::Repetition::OPTIONAL, logical, physical, bytes);
  };
  const Type type = column.type;
  switch (type.kind) {
    case TypeKind::boolean:
      return node(parquet::Type::BOOLEAN, Logical::None());
    case TypeKind::bigint:
      return node(parquet::Type::INT64, Logical::None());
    case TypeKind::decimal:
      if (type.precision <= most_int64_digits)
        return node(parquet::Type::INT64, Logical::Decimal(type.precision, type.scale));
      return node(parquet::Type::FIXED_LEN_BYTE_ARRAY, Logical::Decimal(type.precision, type.scale), sizeof(__int128));
    case TypeKind::real:
      return node(parquet::Type::DOUBLE, Logical::None());
    case TypeKind::date:
      return node(parquet::Type::INT32, Logical::Date());
    case TypeKind::timestamp:
    case TypeKind::timestamptz:
      return node(parquet::Type::INT64,
                  Logical::Timestamp(type.kind == TypeKind::timestamptz, Logical::TimeUnit::MICROS));
    case TypeKind::json:
      return node(parquet::Type::BYTE_ARRAY, Logical::JSON());
    default:
      return node(parquet::Type::BYTE_ARRAY, Logical::String());
  }
}

void encode_column(parquet::ColumnWriter& writer, const Column& column, std::size_t rows) {
  if (writer.type() == parquet::Type::BYTE_ARRAY) {
    const auto& text = std::get<TextColumn>(column);
    return encode<parquet::ByteArrayType>(writer, text, rows,
                                          [&](std::size_t row) { return parquet::ByteArray(text.text(row)); });
  }
  const auto& typed = std::get<TypedColumn>(column);
  switch (writer.type()) {
    case parquet::Type::BOOLEAN:
      return encode_numbers<parquet::BooleanType, std::uint8_t>(writer, typed, rows);
    case parquet::Type::INT32:
      return encode_numbers<parquet::Int32Type>(writer, typed, rows);
    case parquet::Type::DOUBLE:
      return encode_numbers<parquet::DoubleType>(writer, typed, rows);
    case parquet::Type::FIXED_LEN_BYTE_ARRAY:
      return encode_wide_decimals(writer, typed, rows);
    default:
      if (typed.type.kind == TypeKind::decimal)
        return encode_numbers<parquet::Int64Type, __int128>(writer, typed, rows);
      return encode_numbers<parquet::Int64Type>(writer, typed, rows);
  }
}

}  // namespace landfall
