#include "shape/constants.h"

#include <simdutf.h>

#include <algorithm>

#include "rows/number_text.h"
#include "rows/time_text.h"

namespace landfall {

FieldValue field_value(const Field& field, const Delivery& file) {
  std::string expanded = expand(*field.value, file.parameters);
  // File names are bytes, and values are UTF-8.
  if (!simdutf::validate_utf8(expanded.data(), expanded.size())) expanded = printable(expanded);
  const Buffer padded(expanded);
  const std::string_view text = padded.view();

  Moment moment;
  const auto number = read_number(text, CellKind::untyped, '.', {});
  const bool is_time = scan_iso_time(text, moment);
  const bool is_bare =
      number ? (number->traits & (trait::respelled | trait::code_like)) == 0 : text == "true" || text == "false";
  const auto names = parameter_names(*field.value);
  const bool is_from_name = std::ranges::contains(names, "file") || std::ranges::contains(names, "file_stem");
  const bool has_own_type = is_time ? !is_from_name : is_bare && names.empty();
  return {constant_column(text, is_time || is_bare ? CellKind::literal : CellKind::untyped), !has_own_type};
}

}  // namespace landfall
