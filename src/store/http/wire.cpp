#include "store/http/wire.h"

#include <curl/curl.h>
#include <sodium.h>

#include <array>
#include <cstdlib>
#include <ctime>

#include "base/text.h"

namespace landfall {
namespace {

const unsigned char* raw(std::string_view text) { return reinterpret_cast<const unsigned char*>(text.data()); }
unsigned char* room(std::string& text) { return reinterpret_cast<unsigned char*>(text.data()); }

}  // namespace

std::string to_base64(std::string_view bytes) {
  std::string text(sodium_base64_encoded_len(bytes.size(), sodium_base64_VARIANT_ORIGINAL), '\0');
  sodium_bin2base64(text.data(), text.size(), raw(bytes), bytes.size(), sodium_base64_VARIANT_ORIGINAL);
  text.pop_back();
  return text;
}

std::optional<std::string> from_base64(std::string_view text) {
  std::string bytes(text.size(), '\0');
  std::size_t size = 0;
  if (sodium_base642bin(room(bytes), bytes.size(), text.data(), text.size(), " \r\n", &size, nullptr,
                        sodium_base64_VARIANT_ORIGINAL) != 0) {
    return std::nullopt;
  }
  bytes.resize(size);
  return bytes;
}

std::string sha256_hex(std::string_view bytes) {
  std::string sum(crypto_hash_sha256_BYTES, '\0');
  crypto_hash_sha256(room(sum), raw(bytes), bytes.size());
  return to_hex(sum);
}

std::string hmac_sha256(std::string_view key, std::string_view bytes) {
  std::string code(crypto_auth_hmacsha256_BYTES, '\0');
  crypto_auth_hmacsha256_state state;
  crypto_auth_hmacsha256_init(&state, raw(key), key.size());
  crypto_auth_hmacsha256_update(&state, raw(bytes), bytes.size());
  crypto_auth_hmacsha256_final(&state, room(code));
  return code;
}

std::string content_md5(std::string_view hex) {
  std::string sum(hex.size() / 2, '\0');
  sodium_hex2bin(room(sum), sum.size(), hex.data(), hex.size(), nullptr, nullptr, nullptr);
  return to_base64(sum);
}

std::string http_time(Instant time) {
  const std::time_t whole = std::chrono::floor<std::chrono::seconds>(time).time_since_epoch().count();
  std::tm parts{};
  std::array<char, 40> text{};
  return {text.data(), std::strftime(text.data(), text.size(), "%a, %d %b %Y %T GMT", gmtime_r(&whole, &parts))};
}

std::optional<Instant> parse_http_time(std::string_view text) {
  const std::time_t whole = curl_getdate(std::string(text).c_str(), nullptr);
  if (whole == -1) return std::nullopt;
  return Instant(std::chrono::seconds(whole));
}

std::optional<Instant> parse_iso_time(std::string_view text) {
  std::tm parts{};
  if (strptime(std::string(text).c_str(), "%Y-%m-%dT%H:%M:%S", &parts) == nullptr) return std::nullopt;
  return Instant(std::chrono::seconds(timegm(&parts)));
}

std::string bare_etag(std::string_view etag) {
  if (etag.starts_with("W/")) etag.remove_prefix(2);
  if (etag.size() >= 2 && etag.starts_with('"') && etag.ends_with('"')) etag = etag.substr(1, etag.size() - 2);
  return std::string(etag);
}

std::string environment(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

std::string first_set(std::initializer_list<std::string_view> choices) {
  for (const std::string_view choice : choices) {
    if (!choice.empty()) return std::string(choice);
  }
  return "";
}

}  // namespace landfall
