#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "format/avro/cursor.h"
#include "format/avro/schema.h"
#include "format/typed/cell_writer.h"
#include "format/typed/stored_values.h"
#include "rows/batch.h"

namespace landfall {

/// Turns the rows of some blocks into one batch.
class AvroRowDecoder {
 public:
  explicit AvroRowDecoder(const AvroSchema& schema);

  /// `bytes` must hold exactly `rows` rows.
  void add(std::string_view bytes, std::size_t rows);
  std::size_t rows() const { return rows_; }
  Batch finish(std::uint64_t rows_before) &&;

 private:
  /// Values of one scalar type, with or without NULL, are collected as they are stored. All others are spelled.
  struct Field {
    explicit Field(const AvroType& declared);
    void read(AvroCursor& cursor);

    const AvroType& type;
    const AvroType* scalar;
    StoredValues values;
    std::vector<std::uint8_t> present;
    CellWriter spelled;
  };

  Names names_;
  std::vector<Field> fields_;
  std::size_t rows_ = 0;
};

/// Moves past one row without keeping it.
void skip_row(const AvroSchema& schema, AvroCursor& cursor);

}  // namespace landfall
