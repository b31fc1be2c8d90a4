#pragma once

#include <optional>
#include <string>

#include "store/s3/signature.h"

/// The logins that the AWS SDK does. It is started by the first of them, as that takes longer than a small job.
/// Keys without an id mean that the login failed.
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

std::optional<AwsProfile> read_aws_profile(const std::string& name);
AwsKeys keys_from_process(const std::string& command);
/// From the agent that ECS and EKS name in the environment.
AwsKeys keys_from_container();
AwsKeys keys_from_instance(const std::string& metadata_endpoint);

}  // namespace landfall
