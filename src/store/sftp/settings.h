#pragma once

#include <optional>
#include <string>
#include <vector>

#include "store/server/account.h"

namespace landfall::sftp {

constexpr unsigned default_port = 22;

struct Settings : Account {
  std::string key_file;
  std::string key;
  std::string key_passphrase;
  std::vector<std::string> host_keys;
  std::string known_hosts = "~/.ssh/known_hosts";
  std::string ssh_config;
  bool legacy_algorithms = false;
  unsigned max_channels = 8;
  bool sequential = false;
  std::optional<bool> append;

  void declare(Options& options);
  std::string server() const { return address(default_port); }
};

/// With its files' paths made absolute, and the limits that `sequential` implies.
Settings read_settings(const Connection& connection);

}  // namespace landfall::sftp
