#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "base/error.h"
#include "definition/task.h"
#include "rows/convert.h"
#include "rows/finding.h"

/// The wording of what can be wrong with a file's rows. Callers add the location.
namespace landfall {

/// `value` is a column of one row that does not convert. `had` is the column's type, if this batch widens it.
Error misfit_value(const TextColumn& value, const std::string& column, const Conversion& conversion,
                   const Conventions& conventions, std::optional<Type> had);
Error loose_key(std::string_view text, const std::string& column, Type wider);
Error nul_in_value(std::string_view text);
Error ambiguous_value(std::string_view text, const Finding& finding, const std::string& column);

/// The first bad row of a file that has more than `limit` allows.
Error too_many_bad_rows(Error first, const BadRowLimit& limit);

Error changed_between_reads();
Error too_many_columns();
Error unwanted_column(const std::string& name);
Error lacking_column(const Field& field, std::span<const std::string> names);

}  // namespace landfall
