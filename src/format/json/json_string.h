#pragma once

#include <string_view>

#include "bytes/buffer.h"

namespace landfall {

/// Appends UTF-8 as a JSON string, quotes and all. `text` needs no padding, and must not lie in `out`.
void append_json_string(Buffer& out, std::string_view text);

}  // namespace landfall
