#pragma once

#include <filesystem>
#include <string>

#include "definition/connection.h"
#include "definition/options.h"
#include "store/http/client.h"
#include "store/http/renewing.h"
#include "store/s3/signature.h"

namespace landfall {

struct AwsLoginSettings {
  enum class Way { automatic, anonymous, web_identity, container, instance };

  Way way = Way::automatic;
  AwsKeys keys;
  std::string profile;
  std::string role_arn;
  std::string external_id;
  std::string web_identity_token_file;
  std::string sts_endpoint;
  std::string metadata_endpoint;

  void declare_keys(Options& options);
  void declare(Options& options);
};

/// The region that the environment or the profile names, or "".
std::string configured_aws_region(const AwsLoginSettings& settings);

/// Gets a connection's keys on first use, and again before they expire. Safe on any thread.
class AwsLogin {
 public:
  /// Roles are assumed at `sts`, in `region`.
  AwsLogin(AwsLoginSettings settings, const Connection& connection, HttpClient& client, Endpoint sts,
           std::string region);

  AwsKeys keys() { return keys_.get(); }

 private:
  AwsKeys obtain();
  AwsKeys from_usual_places();
  AwsKeys from_profile(const std::string& name, unsigned depth);
  AwsKeys from_instance() const;
  AwsKeys from_web_identity(const std::string& role, const std::string& token_file);
  AwsKeys assume_role(const AwsKeys& own, const std::string& role, const std::string& external_id);
  AwsKeys ask_sts(const std::string& action, const std::string& role, HttpFields fields, const AwsKeys& signer);
  Error failure(std::string cause, std::string remedy) const;

  AwsLoginSettings settings_;
  Location where_;
  std::filesystem::path folder_;
  HttpClient& client_;
  Endpoint sts_;
  std::string region_;
  Renewing<AwsKeys> keys_;
};

}  // namespace landfall
