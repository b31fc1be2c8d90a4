#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "definition/connection.h"
#include "definition/options.h"
#include "store/store.h"

namespace landfall {

/// `scheme://user:password@host:port/path`. User and password are percent-decoded; the path is as typed, since it
/// may hold wildcards and parameters.
struct Url {
  std::string scheme;  ///< Lower case.
  std::string user;
  std::string password;
  std::string host;
  std::string port;
  std::string path;  ///< Empty, or starts with "/".
};

/// What a back end registers, in registry.cpp.
struct StoreKind {
  std::string type;
  std::vector<std::string> schemes;
  /// Its connection's options, for help and the reference page. Their `assign` must not be called.
  std::function<std::vector<Option>()> options;
  /// Checks the settings and contacts nothing.
  std::function<std::unique_ptr<Store>(const Connection&)> open;
  /// The place that a pasted URL means. `known` are the workspace's connections of this type: one that matches the
  /// URL lends its settings. A Connection made here needs only `type` and `settings`.
  std::function<Place(const Url&, std::span<const Connection> known)> locate;
};

/// StoreKind::options for a settings struct that has `void declare(Options&)`.
template <class Settings>
std::vector<Option> options_of() {
  Settings settings;
  Options options;
  settings.declare(options);
  return options.all();
}

template <class Settings>
Settings settings_of(const Connection& connection) {
  Settings settings;
  Options options;
  settings.declare(options);
  options.read(connection.settings);
  return settings;
}

}  // namespace landfall
