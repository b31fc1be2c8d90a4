#pragma once

#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>

#include "base/time.h"

/// How values are written in requests and answers.
namespace landfall {

std::string to_base64(std::string_view bytes);
std::optional<std::string> from_base64(std::string_view text);

std::string sha256_hex(std::string_view bytes);
std::string hmac_sha256(std::string_view key, std::string_view bytes);
/// The Content-MD5 header for a checksum in hex.
std::string content_md5(std::string_view hex);

/// "Tue, 01 Jul 2031 06:30:00 GMT".
std::string http_time(Instant time);
std::optional<Instant> parse_http_time(std::string_view text);
/// "2031-07-01T06:30:00.123Z", in whole seconds as in headers.
std::optional<Instant> parse_iso_time(std::string_view text);

/// An ETag without its quotes.
std::string bare_etag(std::string_view etag);

/// The value of an environment variable, or "".
std::string environment(const char* name);
/// The first that is not empty, or "".
std::string first_set(std::initializer_list<std::string_view> choices);

}  // namespace landfall
