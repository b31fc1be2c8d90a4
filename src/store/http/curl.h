#pragma once

#include <curl/curl.h>

#include <array>
#include <filesystem>
#include <string>
#include <string_view>

#include "base/error.h"

namespace landfall {

/// One libcurl handle, which keeps its connections open between transfers. One thread at a time.
class Curl {
 public:
  /// Starts libcurl on first use. The handle gives up on a server that does not answer or stalls, sends TCP
  /// keep-alives, and trusts the system's certificate authorities and those in `ca_file`.
  explicit Curl(const std::filesystem::path& ca_file = {});
  Curl(const Curl&) = delete;
  Curl& operator=(const Curl&) = delete;
  ~Curl();

  CURL* get() const { return handle_; }

  /// As in curl_easy_setopt, numbers must be `long` or `curl_off_t`.
  template <class Value>
  void set(CURLoption option, Value value) {
    curl_easy_setopt(handle_, option, value);
  }
  void set(CURLoption option, const std::string& value) { set(option, value.c_str()); }

  /// The error for a transfer that ended with `code`, by what any protocol can tell: transient unless trying again
  /// cannot help. `server` is named in it, so must hold no secret.
  Error error(CURLcode code, std::string_view server) const;

 private:
  CURL* handle_ = nullptr;
  std::array<char, CURL_ERROR_SIZE> detail_{};
};

/// An owned curl_slist, for headers and commands.
class CurlList {
 public:
  CurlList() = default;
  CurlList(const CurlList&) = delete;
  CurlList& operator=(const CurlList&) = delete;
  ~CurlList() { curl_slist_free_all(list_); }

  void add(const std::string& line) { list_ = curl_slist_append(list_, line.c_str()); }
  curl_slist* get() const { return list_; }

 private:
  curl_slist* list_ = nullptr;
};

}  // namespace landfall
