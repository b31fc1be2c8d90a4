#pragma once

#include <string>
#include <string_view>

#include "base/time.h"
#include "store/http/client.h"

namespace landfall {

struct AwsKeys {
  std::string id;  ///< Empty for anonymous access.
  std::string secret;
  std::string token;
  Instant expires = Instant::max();
};

/// Adds AWS Signature Version 4. A body with a Content-MD5 is signed through that, and is not hashed again.
void sign_v4(HttpRequest& request, const AwsKeys& keys, std::string_view region, std::string_view service);

}  // namespace landfall
