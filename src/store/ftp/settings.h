#pragma once

#include <chrono>
#include <filesystem>
#include <string>

#include "store/server/account.h"

namespace landfall::ftp {

constexpr unsigned plain_port = 21;
constexpr unsigned implicit_port = 990;

struct Settings : Account {
  bool epsv = true;
  const std::chrono::time_zone* zone = nullptr;  ///< Null for UTC.
  std::string tls;                               ///< "explicit" or "implicit"; empty for plain FTP.
  std::string ca_file;
  std::string max_tls_version = "1.3";
  std::filesystem::path spool;  ///< For bytes that must wait for a connection.

  void declare(Options& options);
  unsigned default_port() const { return tls == "implicit" ? implicit_port : plain_port; }
  std::string server() const { return address(default_port()); }
};

struct TlsSettings : Settings {
  void declare(Options& options);
};

Settings read_settings(const Connection& connection);

}  // namespace landfall::ftp
