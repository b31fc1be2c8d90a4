#pragma once

#include <filesystem>
#include <string>

#include "definition/node.h"

namespace landfall {

/// How to reach a store or a warehouse. Each back end declares and reads its own settings.
struct Connection {
  std::string name;  ///< Empty for one that a URL or a local path implies.
  std::string type;
  Node settings;                 ///< A map, without `type`, with `${env:..}` and `${secret:..}` filled in.
  std::filesystem::path folder;  ///< The workspace, which relative local paths count from.
};

/// A path on some store.
struct Place {
  Connection connection;
  std::string path;
};

}  // namespace landfall
