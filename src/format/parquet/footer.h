#pragma once

#include "bytes/content.h"

namespace landfall {

/// Refuses a file that is encrypted, or whose schema is so deep that the library would run out of stack on it.
/// A footer that cannot be found is left for the library to report.
void check_parquet_footer(Content& content);

}  // namespace landfall
