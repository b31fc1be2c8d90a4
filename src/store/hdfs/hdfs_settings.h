#pragma once

#include <map>
#include <string>
#include <vector>

#include "store/http/client.h"

namespace landfall {

struct HdfsSettings : HttpSettings {
  HdfsSettings() { max_connections = 16; }
  void declare(Options& options);
  /// The gateways in `url`, with webhdfs:// and swebhdfs:// read as http:// and https://.
  std::vector<Endpoint> gateways(const Location& where) const;

  std::vector<std::string> url;
  std::string nameservice;
  std::string user;
  std::string token;
  bool kerberos = false;
  std::string doas;
  std::map<std::string, std::string> datanodes;
};

}  // namespace landfall
