#include "store/azure/shared_key.h"

#include <fmt/format.h>

#include <algorithm>

#include "store/http/wire.h"

namespace landfall {

void sign_with_shared_key(HttpRequest& request, std::string_view account, std::string_view key) {
  std::ranges::sort(request.headers);
  std::ranges::sort(request.query);
  const std::uint64_t length = request.source_size.value_or(request.body.size());

  std::string text = request.method + '\n';
  for (const std::string_view name :
       {"content-encoding", "content-language", "content-length", "content-md5", "content-type", "date",
        "if-modified-since", "if-match", "if-none-match", "if-unmodified-since", "range"}) {
    const auto found = std::ranges::find(request.headers, name, &HttpFields::value_type::first);
    if (found != request.headers.end()) text += found->second;
    if (name == "content-length" && length > 0) text += std::to_string(length);
    text += '\n';
  }
  for (const auto& [name, value] : request.headers) {
    if (name.starts_with("x-ms-")) text += fmt::format("{}:{}\n", name, value);
  }
  text += fmt::format("/{}{}", account, request.path);
  for (const auto& [name, value] : request.query) text += fmt::format("\n{}:{}", name, value);
  request.headers.emplace_back("authorization",
                               fmt::format("SharedKey {}:{}", account, to_base64(hmac_sha256(key, text))));
}

}  // namespace landfall
