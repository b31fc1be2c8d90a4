#include <aws/core/Aws.h>
#include <aws/core/auth/AWSCredentialsProvider.h>
#include <aws/core/auth/GeneralHTTPCredentialsProvider.h>
#include <aws/core/config/AWSProfileConfigLoader.h>
#include <aws/core/internal/AWSHttpResourceClient.h>

#include <filesystem>
#include <mutex>

#include "base/file.h"
#include "store/http/wire.h"
#include "store/logins/module.h"

namespace landfall::in_module {
namespace {

void start_sdk() {
  static std::once_flag started;
  std::call_once(started, [] {
    Aws::InitAPI(Aws::SDKOptions());
    // The SDK asks this client for a region whenever it lacks one, and no login here has asked for that.
    Aws::Internal::CleanupEC2MetadataClient();
  });
}

AwsKeys keys_of(const Aws::Auth::AWSCredentials& credentials) {
  AwsKeys keys{credentials.GetAWSAccessKeyId(), credentials.GetAWSSecretKey(), credentials.GetSessionToken()};
  const std::chrono::milliseconds expires(credentials.GetExpiration().Millis());
  // Keys that last carry the greatest time there is.
  if (expires > std::chrono::milliseconds::zero() && expires < std::chrono::years(200)) keys.expires = Instant(expires);
  return keys;
}

std::filesystem::path shared_file(const char* variable, std::string_view usual) {
  const std::string named = environment(variable);
  return expand_home(named.empty() ? usual : named);
}

/// Adds what one file says about a profile.
void read_profile(const std::filesystem::path& file, bool is_config, const std::string& name,
                  std::optional<AwsProfile>& profile) {
  if (std::error_code unreadable; !std::filesystem::exists(file, unreadable)) return;
  Aws::Config::AWSConfigFileProfileConfigLoader loader(file.string(), is_config);
  loader.Load();
  const auto found = loader.GetProfiles().find(name);
  if (found == loader.GetProfiles().end()) return;
  if (!profile) profile.emplace();
  const auto take = [&](const char* key, std::string& into) {
    if (std::string value = found->second.GetValue(key); !value.empty()) into = std::move(value);
  };
  take("aws_access_key_id", profile->keys.id);
  take("aws_secret_access_key", profile->keys.secret);
  take("aws_session_token", profile->keys.token);
  take("region", profile->region);
  take("credential_process", profile->credential_process);
  take("role_arn", profile->role_arn);
  take("external_id", profile->external_id);
  take("source_profile", profile->source_profile);
  take("web_identity_token_file", profile->web_identity_token_file);
}

}  // namespace

std::optional<AwsProfile> read_aws_profile(const std::string& name) {
  std::optional<AwsProfile> profile;
  read_profile(shared_file("AWS_CONFIG_FILE", "~/.aws/config"), true, name, profile);
  read_profile(shared_file("AWS_SHARED_CREDENTIALS_FILE", "~/.aws/credentials"), false, name, profile);
  return profile;
}

AwsKeys keys_from_process(const std::string& command) {
  start_sdk();
  return keys_of(Aws::Auth::GetCredentialsFromProcess(command));
}

AwsKeys keys_from_container() {
  const std::string relative = environment("AWS_CONTAINER_CREDENTIALS_RELATIVE_URI");
  const std::string full = environment("AWS_CONTAINER_CREDENTIALS_FULL_URI");
  if (relative.empty() && full.empty()) return {};
  start_sdk();
  Aws::Auth::GeneralHTTPCredentialsProvider provider(relative, full, environment("AWS_CONTAINER_AUTHORIZATION_TOKEN"),
                                                     environment("AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE"));
  return provider.IsValid() ? keys_of(provider.GetAWSCredentials()) : AwsKeys();
}

AwsKeys keys_from_instance(const std::string& metadata_endpoint) {
  start_sdk();
  Aws::Config::EC2InstanceProfileConfigLoader loader(
      std::make_shared<Aws::Internal::EC2MetadataClient>(metadata_endpoint.c_str()));
  if (!loader.Load() || loader.GetProfiles().empty()) return {};
  return keys_of(loader.GetProfiles().begin()->second.GetCredentials());
}

}  // namespace landfall::in_module
