#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "format/typed/meaning.h"
#include "format/typed/typed_batch.h"

namespace parquet {
class FileMetaData;
}

namespace landfall {

/// A column or a part of one, with the wrappers of Parquet's lists and maps taken off.
struct ParquetField {
  enum class Shape { leaf, record, list, map };

  Shape shape = Shape::leaf;
  std::string key;             ///< Its name, from `json_key`.
  std::int16_t defined = 0;    ///< The lowest definition level at which it is not NULL.
  std::int16_t repeated = 0;   ///< The repetition level of a list's or map's later entries.
  std::size_t first_leaf = 0;  ///< Its stored columns are those from here up to `end_leaf`.
  std::size_t end_leaf = 0;
  std::vector<ParquetField> children;  ///< A record's fields, a list's element, or a map's key and value.
};

struct ParquetSchema {
  explicit ParquetSchema(const parquet::FileMetaData& metadata);

  Names names;
  std::vector<ParquetField> columns;
  std::vector<Meaning> leaves;
};

}  // namespace landfall
