#pragma once

#include <string>

#include "definition/connection.h"
#include "store/http/object_store.h"

namespace landfall {

struct AzureSettings : ObjectSettings {
  enum class Identity { none, service_principal, workload, managed };

  /// With the connection string taken apart, and checked to name one account and one login.
  static AzureSettings of(const Connection& connection);
  void declare(Options& options);

  std::string connection_string;
  std::string account;
  std::string endpoint;
  std::string key;
  std::string sas;
  Identity identity = Identity::none;
  std::string tenant_id;
  std::string client_id;
  std::string client_secret;
  std::string token_file;
  std::string authority;
};

}  // namespace landfall
