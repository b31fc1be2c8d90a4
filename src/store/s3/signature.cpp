#include "store/s3/signature.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "store/http/wire.h"

namespace landfall {

void sign_v4(HttpRequest& request, const AwsKeys& keys, std::string_view region, std::string_view service) {
  if (keys.id.empty()) return;
  std::string stamp = iso_time(now());
  std::erase_if(stamp, [](char letter) { return letter == '-' || letter == ':'; });
  const std::string_view day = std::string_view(stamp).substr(0, 8);
  const bool has_md5 = std::ranges::contains(request.headers, "content-md5", &HttpFields::value_type::first);
  const std::string payload = has_md5 ? "UNSIGNED-PAYLOAD" : sha256_hex(request.body);

  request.headers.emplace_back("host", request.host);
  request.headers.emplace_back("x-amz-content-sha256", payload);
  request.headers.emplace_back("x-amz-date", stamp);
  if (!keys.token.empty()) request.headers.emplace_back("x-amz-security-token", keys.token);
  std::ranges::sort(request.headers);
  std::ranges::sort(request.query);

  std::string names;
  std::string lines;
  for (const auto& [name, value] : request.headers) {
    if (name == "range" || name == "if-match") continue;  // Caching proxies rewrite these.
    names += (names.empty() ? "" : ";") + name;
    lines += fmt::format("{}:{}\n", name, value);
  }
  const std::string canonical = fmt::format("{}\n{}\n{}\n{}\n{}\n{}", request.method, request.path,
                                            form_encode(request.query), lines, names, payload);
  const std::string scope = fmt::format("{}/{}/{}/aws4_request", day, region, service);

  std::string key = "AWS4" + keys.secret;
  for (const std::string_view step : {day, region, service, std::string_view("aws4_request")}) {
    key = hmac_sha256(key, step);
  }
  const std::string signature =
      to_hex(hmac_sha256(key, fmt::format("AWS4-HMAC-SHA256\n{}\n{}\n{}", stamp, scope, sha256_hex(canonical))));
  request.headers.emplace_back(
      "authorization", fmt::format("AWS4-HMAC-SHA256 Credential={}/{}, SignedHeaders={}, Signature={}", keys.id, scope,
                                   names, signature));
}

}  // namespace landfall
