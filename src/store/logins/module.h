#pragma once

#include <optional>
#include <string>

#include "base/module.h"
#include "store/azure/azure_settings.h"
#include "store/http/renewing.h"
#include "store/s3/signature.h"

namespace landfall {

/// A profile of the shared config and credentials files.
struct AwsProfile {
  AwsKeys keys;
  std::string region;
  std::string credential_process;
  std::string role_arn;
  std::string external_id;
  std::string source_profile;
  std::string web_identity_token_file;
};

/// What the AWS and Azure SDKs do for us. Loading them takes as long as a small job, so this folder is built into a
/// module, which is loaded by the first login that needs it. AWS keys without an id mean that the login failed.
struct LoginModule {
  std::optional<AwsProfile> (*read_aws_profile)(const std::string& name);
  AwsKeys (*keys_from_process)(const std::string& command);
  /// From the agent that ECS and EKS name in the environment.
  AwsKeys (*keys_from_container)();
  AwsKeys (*keys_from_instance)(const std::string& metadata_endpoint);
  /// A bearer token for storage.
  Expiring<std::string> (*entra_token)(const AzureSettings& settings, const Location& where);
};

inline const LoginModule& login_module() {
  static const auto* const module = static_cast<const LoginModule*>(load_module("logins", "cloud logins"));
  return *module;
}

/// What the module fills its table with.
namespace in_module {
std::optional<AwsProfile> read_aws_profile(const std::string& name);
AwsKeys keys_from_process(const std::string& command);
AwsKeys keys_from_container();
AwsKeys keys_from_instance(const std::string& metadata_endpoint);
Expiring<std::string> entra_token(const AzureSettings& settings, const Location& where);
}  // namespace in_module

}  // namespace landfall
