#pragma once

#include <span>
#include <string>
#include <string_view>

#include "store/store_kind.h"

namespace landfall {

/// The settings that SFTP and FTP servers share.
struct Account {
  std::string host;
  unsigned port = 0;  ///< 0 when not given.
  std::string user;
  std::string password;
  unsigned max_connections = 4;
  Duration timeout = std::chrono::seconds(60);

  void declare(Options& options, std::string port_help, std::string user_help);

  /// "host:port", with brackets around an IPv6 address.
  std::string address(unsigned default_port) const;
  /// "scheme://user@host:port".
  std::string place_prefix(std::string_view scheme, unsigned default_port) const;
};

/// StoreKind::locate for such a server. `default_port` gives the port of a known connection that names none.
Place locate_account(const Url& url, const std::string& type, unsigned url_port, std::span<const Connection> known,
                     const std::function<unsigned(const Connection&)>& default_port);

/// Store::absolute for a server on which relative paths, and those under "~", count from the folder `home()`.
std::string absolute_on_server(std::string_view path, const std::function<std::string()>& home);

}  // namespace landfall
