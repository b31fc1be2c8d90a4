#pragma once

#include <memory>
#include <string_view>

#include "bytes/stream.h"

namespace landfall {

/// Writes a zip archive of one file into `archive`, and does not finish that. The file is named after the archive:
/// "a.csv" in "a.csv.zip", and "a" with `usual_ending` in "a.zip".
std::unique_ptr<Output> zip_output(Output& archive, std::string_view archive_name, std::string_view usual_ending);

}  // namespace landfall
