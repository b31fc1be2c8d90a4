#include "store/server/account.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "base/path.h"
#include "base/text.h"

namespace landfall {
namespace {

std::string bare_host(std::string_view host) {
  if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
  return ascii_lower(host);
}

}  // namespace

void Account::declare(Options& options, std::string port_help, std::string user_help) {
  const auto read_host = [this](const Node& value) {
    host = bare_host(scalar_text(value));
    // The value is not quoted back, since a pasted URL may hold a password.
    if (host.empty() || host.find_first_of("/@?#\\ \t\r\n") != std::string::npos ||
        std::ranges::count(host, ':') == 1) {
      throw bad_value(value, "host must be just a name or an address.",
                      "Write it like files.example.com, and give port and user as keys of their own.");
    }
  };
  options.custom("host", "text", "The server's name or address.", read_host).required();
  options.number("port", port, 1, 65535, std::move(port_help));
  options.add("user", user, std::move(user_help));
  options.add("password", password, "The account's password.").secret();
  options.number("max_connections", max_connections, 1, 64,
                 "The most connections to hold at once. Fewer are used if the server refuses some.");
  options.add("timeout", timeout, "How long the server may stay silent before its connection counts as lost.");
}

std::string Account::address(unsigned default_port) const {
  return fmt::format("{}:{}", host.contains(':') ? "[" + host + "]" : host, port != 0 ? port : default_port);
}

std::string Account::place_prefix(std::string_view scheme, unsigned default_port) const {
  return fmt::format("{}://{}{}{}", scheme, percent_encode(user), user.empty() ? "" : "@", address(default_port));
}

Place locate_account(const Url& url, const std::string& type, unsigned url_port, std::span<const Connection> known,
                     const std::function<unsigned(const Connection&)>& default_port) {
  const auto matches = [&](const Connection& candidate) {
    const Node& settings = candidate.settings;
    return bare_host(settings.text_at("host")) == bare_host(url.host) &&
           parse_unsigned(settings.text_at("port")).value_or(default_port(candidate)) ==
               parse_unsigned(url.port).value_or(url_port) &&
           (url.user.empty() || url.user == settings.text_at("user"));
  };
  Place place{.connection = {.type = type}, .path = url.path.empty() ? "." : url.path};
  Node& settings = place.connection.settings;
  if (const auto match = std::ranges::find_if(known, matches); match != known.end()) {
    place.connection = *match;
  } else {
    settings.set("host", Node::scalar(url.host));
    if (!url.port.empty()) settings.set("port", Node::scalar(url.port));
    if (!url.user.empty()) settings.set("user", Node::scalar(url.user));
  }
  if (!url.password.empty()) settings.set("password", Node::scalar(url.password));
  return place;
}

std::string absolute_on_server(std::string_view path, const std::function<std::string()>& home) {
  if (path == "/~" || path.starts_with("/~/")) path.remove_prefix(1);
  if (path == "~" || path.starts_with("~/")) path.remove_prefix(std::min<std::size_t>(path.size(), 2));
  const std::filesystem::path full = path.starts_with('/') ? std::string(path) : join_path(home(), path);
  std::string normal = full.lexically_normal();
  if (normal.size() > 1 && normal.ends_with('/')) normal.pop_back();
  return normal;
}

}  // namespace landfall
