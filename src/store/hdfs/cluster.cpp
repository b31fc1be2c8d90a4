#include "store/hdfs/cluster.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "base/text.h"
#include "store/hdfs/answers.h"
#include "store/http/wire.h"
#include "store/outcome.h"

namespace landfall::webhdfs {
namespace {

constexpr std::size_t most_datanodes_tried = 3;
/// Well within the day that a token lasts without renewal.
constexpr Duration token_use = std::chrono::hours(6);

RemoteException exception_in(const HttpResponse& response) {
  if (response.status < 400) return {};
  return read_exception(response.body.view()).value_or(RemoteException());
}

/// Some exceptions arrive wrapped in another, and then only the message names them.
bool is_a(const RemoteException& exception, std::string_view name) {
  const bool is_wrapper =
      exception.name == "SecurityException" || exception.name == "IOException" || exception.name == "RemoteException";
  return exception.name.ends_with(name) || (is_wrapper && exception.message.contains(name));
}

bool is_standby(const RemoteException& exception) {
  return is_a(exception, "StandbyException") || is_a(exception, "ObserverRetryOnActiveException");
}

bool is_unreachable(const Error& error) { return error.code == "store.unreachable" || error.code == "store.timeout"; }

}  // namespace

Cluster::Cluster(const HdfsSettings& settings, const Location& where, HttpClient& client)
    : settings_(settings),
      gateways_(settings.gateways(where)),
      client_(client),
      token_([this] { return get_token(); }) {
  const auto misuse = [&](const char* cause, const char* remedy) {
    return Error(Fault::usage, "store.settings", cause, remedy, where);
  };
  if (gateways_.empty()) throw misuse("url names no server.", "Give one, such as http://namenode:9870.");
  if (int{settings.kerberos} + int{!settings.token.empty()} + int{!settings.user.empty()} > 1) {
    throw misuse("This connection names several ways to log in.", "Keep one of user, token and kerberos.");
  }
  if (!settings.kerberos) settings_.user = first_set({settings.user, environment("HADOOP_USER_NAME")});
  // Whichever NameNode is active, and in whatever order they are written, a file keeps its place.
  const Endpoint first = std::ranges::min(gateways_, {}, &Endpoint::host);
  place_ = settings.nameservice.empty()
               ? fmt::format("{}://{}", first.scheme == "https" ? "swebhdfs" : "webhdfs", first.host)
               : "hdfs://" + settings.nameservice;
}

HttpResponse Cluster::ask(const Operation& operation) {
  HttpResponse response = send_logged_in(operation, HttpRequest().most_bytes);
  if (!response.ok()) throw refusal(operation, response);
  return response;
}

HttpResponse Cluster::transfer(Operation operation, HttpRequest data) {
  const HttpFields parameters = operation.parameters;
  std::vector<std::string> unreachable;
  std::optional<Error> first_failure;
  while (true) {
    HttpResponse answer = send_logged_in(operation, data.most_bytes);
    if (answer.ok() && operation.method == "GET") return answer;  // HttpFS serves files itself.
    if (answer.status != 307) throw first_failure.value_or(refusal(operation, answer));

    HttpRequest request{.method = operation.method,
                        .headers = {{"x-xsrf-header", "landfall"}, {"content-type", "application/octet-stream"}},
                        .body = data.body,
                        .source = data.source,
                        .space = std::move(data.space),
                        .most_bytes = data.most_bytes};
    const std::string node = follow(answer, operation.path, request);
    auto response = outcome_of([&] { return client_.send(std::move(request)); });
    if (response && response->ok()) return std::move(*response);
    if (response) throw refusal(operation, *response);

    // A stream can go elsewhere only while none of it has been sent.
    if (data.source ? response.error().code != "store.unreachable" : !is_unreachable(response.error())) {
      throw std::move(response).error();
    }
    if (!first_failure) first_failure = response.error();
    first_failure->remedy = "Check that this machine can reach the DataNodes, or give their addresses in datanodes.";
    if (std::ranges::contains(unreachable, node) || unreachable.size() == most_datanodes_tried) {
      throw std::move(*first_failure);
    }
    unreachable.push_back(node);
    operation.parameters = parameters;
    operation.parameters.emplace_back("excludedatanodes", fmt::format("{}", fmt::join(unreachable, ",")));
  }
}

std::string Cluster::follow(const HttpResponse& redirect, std::string_view path, HttpRequest& data) {
  const std::string_view location = redirect.header("location");
  const std::size_t start = location.find("://");
  const std::size_t slash = start == std::string_view::npos ? start : location.find('/', start + 3);
  const auto node = outcome_of([&] { return Endpoint::parse(location.substr(0, slash), {}); });
  const Endpoint& gateway = gateways_[active_];
  if (slash == std::string_view::npos || !node || (gateway.scheme == "https" && node->scheme != "https")) {
    throw Error(Fault::fatal, "hdfs.bad_redirect", "The NameNode sent the data to an unusable or unencrypted address.",
                "Have the DataNodes serve WebHDFS by the same scheme as the NameNode.", {.file = place(path)});
  }
  const std::string name(node->host_name());
  data.scheme = node->scheme;
  data.host = node->host;
  data.path = location.substr(slash);
  data.negotiate = settings_.kerberos && !location.contains("delegation=") && node->host == gateway.host;
  if (const auto exact = settings_.datanodes.find(node->host); exact != settings_.datanodes.end()) {
    data.host = exact->second;
  } else if (const auto named = settings_.datanodes.find(name); named != settings_.datanodes.end()) {
    data.host = named->second;
  }
  if (!data.host.contains(':')) data.host += node->host.substr(name.size());
  return name;
}

HttpResponse Cluster::send_logged_in(const Operation& operation, std::size_t most_bytes) {
  const std::string token = token_.get();
  HttpResponse response = send_to_active(operation, token, most_bytes);
  const bool token_lapsed = response.status == 401 || is_a(exception_in(response), "InvalidToken");
  if (!settings_.kerberos || token.empty() || !token_lapsed) return response;
  token_.discard(token);
  return send_to_active(operation, token_.get(), most_bytes);
}

HttpResponse Cluster::send_to_active(const Operation& operation, const std::string& token, std::size_t most_bytes) {
  HttpFields query = operation.parameters;
  query.emplace_back("op", operation.name);
  if (!token.empty()) query.emplace_back("delegation", token);
  if (token.empty() && !settings_.user.empty()) query.emplace_back("user.name", settings_.user);
  if (token.empty() && !settings_.doas.empty()) query.emplace_back("doas", settings_.doas);

  Result<HttpResponse> response;
  for (std::size_t tried = 0, first = active_; tried < gateways_.size(); ++tried) {
    const std::size_t index = (first + tried) % gateways_.size();
    const Endpoint& gateway = gateways_[index];
    response = outcome_of([&] {
      return client_.send({.method = operation.method,
                           .scheme = gateway.scheme,
                           .host = gateway.host,
                           .path = gateway.path + percent_encode(operation.path, "/="),
                           .query = query,
                           .headers = {{"x-xsrf-header", "landfall"}},
                           .negotiate = settings_.kerberos && token.empty(),
                           .most_bytes = most_bytes});
    });
    if (response ? is_standby(exception_in(*response)) : is_unreachable(response.error())) continue;
    active_ = index;
    break;
  }
  return value_or_throw(std::move(response));
}

/// Without a token of ours the NameNode would issue and log one for every file that is opened.
Expiring<std::string> Cluster::get_token() {
  if (!settings_.kerberos) return {settings_.token};
  const Operation operation{"GET", "GETDELEGATIONTOKEN", "/"};
  const HttpResponse response = send_to_active(operation, "", HttpRequest().most_bytes);
  if (!response.ok()) throw refusal(operation, response);
  return {read_token(response.body.view()).value_or(""), now() + token_use};
}

Error Cluster::refusal(const Operation& operation, const HttpResponse& response) {
  const RemoteException exception = exception_in(response);
  if (is_a(exception, "FileNotFoundException") || is_a(exception, "ParentNotDirectoryException") ||
      exception.message.contains("(is not a directory)")) {
    if (operation.name != "CREATE") return nothing_at(place(operation.path));
  }
  std::string said = fmt::format("status {}", response.status);
  if (!exception.name.empty()) {
    // A token that the cluster gave us can only come back as part of a URL.
    const std::string message = exception.message.substr(0, exception.message.find("delegation="));
    said += ", " + server_words(exception.name + ": " + message, std::array{settings_.token});
  }
  const auto error = [&](Fault fault, std::string_view code, std::string_view what, std::string remedy) {
    return Error(fault, std::string(code), fmt::format("{}: {}.", what, said), std::move(remedy),
                 {.file = place(operation.path)});
  };
  const auto is_one_of = [&](std::initializer_list<std::string_view> names) {
    return std::ranges::any_of(names, [&](std::string_view name) { return is_a(exception, name); });
  };
  const Fault extent = operation.name == "OPEN" || operation.name == "DELETE" ? Fault::bad_file : Fault::fatal;

  if (is_standby(exception)) {
    return error(Fault::transient, "hdfs.standby", "No NameNode is active", "Name every NameNode in url.");
  }
  if (response.status == 401 || is_one_of({"InvalidToken", "SecurityException", "AuthorizationException"}) ||
      (response.status == 403 && exception.name.empty())) {
    return error(Fault::fatal, "store.login", "The cluster rejected the login",
                 settings_.kerberos ? "Get a ticket with kinit, and use the host name of the server's HTTP principal."
                                    : "Check user or token. If the cluster uses Kerberos, set kerberos: true.");
  }
  if (is_one_of({"AccessControlException"})) {
    return error(extent, "store.denied", "Access was denied",
                 "Check the connection's user and the path's permissions.");
  }
  if (is_one_of({"QuotaExceededException", "MaxDirectoryItemsExceededException"})) {
    return error(Fault::fatal, "store.full", "The folder has no room left", "Free some space or raise the quota.");
  }
  if (is_one_of({"IllegalArgumentException", "InvalidPathException", "UnsupportedOperationException",
                 "FileAlreadyExistsException", "ParentNotDirectoryException", "PathComponentTooLongException",
                 "PathIsNotEmptyDirectoryException", "QueryParamException"})) {
    return error(Fault::bad_file, not_accepted, "The cluster did not accept the request",
                 "Check the name: HDFS allows no colon in one, and no file where a folder is.");
  }
  // Most other exceptions, whatever their status, are a node or a block that is out of reach for now.
  if (!exception.name.empty() || is_passing_status(response.status)) {
    return error(Fault::transient, "store.busy", "The cluster could not serve the request",
                 "Check the cluster's health, then run again.");
  }
  return error(Fault::fatal, "store.refused", "The server did not answer as WebHDFS does",
               "Check that url is the NameNode's web address (often port 9870) or HttpFS's (14000).");
}

}  // namespace landfall::webhdfs
