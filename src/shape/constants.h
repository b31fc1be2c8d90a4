#pragma once

#include "definition/task.h"
#include "rows/column.h"
#include "shape/delivery.h"

namespace landfall {

/// The `value` of an entry of `fields`, for one file.
struct FieldValue {
  TextColumn column;
  /// Unless a type is asked for. A parameter that is "12" for this file may be "EU" for the next.
  bool is_text = false;
};

FieldValue field_value(const Field& field, const Delivery& file);

}  // namespace landfall
