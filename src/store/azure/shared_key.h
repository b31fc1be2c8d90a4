#pragma once

#include <string_view>

#include "store/http/client.h"

namespace landfall {

/// Adds Shared Key authorisation. `key` is decoded.
void sign_with_shared_key(HttpRequest& request, std::string_view account, std::string_view key);

}  // namespace landfall
