#pragma once

#include <atomic>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "store/hdfs/hdfs_settings.h"
#include "store/http/client.h"
#include "store/http/renewing.h"

namespace landfall::webhdfs {

/// The code of the error for an operation or a name that the server does not accept.
constexpr std::string_view not_accepted = "hdfs.not_accepted";

struct Operation {
  std::string method;
  std::string name;
  std::string path;
  HttpFields parameters;
};

/// Logs in, finds the active NameNode and follows it to DataNodes. Safe on any thread.
class Cluster {
 public:
  Cluster(const HdfsSettings& settings, const Location& where, HttpClient& client);

  std::string place(std::string_view path) const { return place_ + std::string(path); }

  /// An operation that the NameNode answers. Anything but success throws.
  HttpResponse ask(const Operation& operation);
  /// One that moves a file's bytes. `data` has the body to send, or the limit of the one to receive.
  HttpResponse transfer(Operation operation, HttpRequest data);

 private:
  HttpResponse send_logged_in(const Operation& operation, std::size_t most_bytes);
  HttpResponse send_to_active(const Operation& operation, const std::string& token, std::size_t most_bytes);
  /// Points `data` at where a redirect leads, and returns that node's own name.
  std::string follow(const HttpResponse& redirect, std::string_view path, HttpRequest& data);
  Expiring<std::string> get_token();
  Error refusal(const Operation& operation, const HttpResponse& response);

  HdfsSettings settings_;
  std::vector<Endpoint> gateways_;
  std::string place_;
  HttpClient& client_;
  std::atomic<std::size_t> active_ = 0;
  Renewing<std::string> token_;  ///< Empty where requests carry none.
};

}  // namespace landfall::webhdfs
