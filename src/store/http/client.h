#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <semaphore>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "bytes/buffer.h"
#include "definition/options.h"

namespace landfall {

class Curl;

using HttpFields = std::vector<std::pair<std::string, std::string>>;

/// "a=1&b=2", percent-encoded.
std::string form_encode(const HttpFields& fields);

/// The address of a service: scheme://host[:port][/path].
struct Endpoint {
  std::string scheme;
  std::string host;  ///< In lower case, with the port unless that is the scheme's own.
  std::string path;  ///< Without a slash at the end.

  /// Without a scheme it is https. A usage error at `where` if it holds anything more, such as a password.
  static Endpoint parse(std::string_view url, const Location& where);
  std::string_view host_name() const;
};

struct HttpRequest {
  std::string method = "GET";
  std::string scheme;
  std::string host;
  std::string path;  ///< Percent-encoded. It may end in a query of its own.
  HttpFields query;
  HttpFields headers;  ///< Names are in lower case.

  std::string_view body;
  /// Stands in for `body`: fills what it can from an offset on, and returns 0 at the end.
  std::function<std::size_t(std::uint64_t offset, std::span<char> into)> source;
  /// Without it the request is chunked, and has a connection of its own outside the limit, since it may idle.
  std::optional<std::uint64_t> source_size;

  bool negotiate = false;  ///< Log in with Kerberos.
  Buffer space;            ///< Memory to receive the answer in.
  /// A successful answer is cut off once it is longer than this.
  std::size_t most_bytes = std::size_t{1} << 30;
};

struct HttpResponse {
  long status = 0;
  std::string headers;
  Buffer body;

  bool ok() const { return status >= 200 && status < 300; }
  /// `name` is in lower case. Empty when absent.
  std::string_view header(std::string_view name) const;
};

/// Whether a status says that the server is busy or unwell, so that trying again may help.
bool is_passing_status(long status);

/// What a server said, fit for an error: its first line, printable and short, and without any of `secrets`.
std::string server_words(std::string_view text, std::span<const std::string> secrets = {});

struct HttpSettings {
  unsigned max_connections = 32;
  std::string ca_file;

  void declare_transport(Options& options);
};

/// Sends requests over kept-alive connections, from any number of threads. It follows no redirects.
class HttpClient {
 public:
  /// A relative `ca_file` counts from `folder`.
  HttpClient(const HttpSettings& settings, const std::filesystem::path& folder);
  ~HttpClient();

  /// Any status is an answer. A transfer that does not end in a whole one throws.
  HttpResponse send(HttpRequest request);
  unsigned max_connections() const { return max_connections_; }

 private:
  std::unique_ptr<Curl> new_handle() const;

  unsigned max_connections_;
  std::filesystem::path ca_file_;
  std::counting_semaphore<> free_;
  std::mutex mutex_;
  std::vector<std::unique_ptr<Curl>> idle_;
};

}  // namespace landfall
