#include "store/azure/entra_login.h"

#include <fmt/format.h>

#include <array>
#include <azure/identity/client_secret_credential.hpp>
#include <azure/identity/managed_identity_credential.hpp>
#include <azure/identity/workload_identity_credential.hpp>
#include <memory>

#include "store/http/renewing.h"
#include "store/http/wire.h"

namespace landfall {
namespace {

using Azure::Core::Credentials::TokenCredential;

std::unique_ptr<TokenCredential> credential_for(const AzureSettings& settings, const std::string& secret) {
  namespace identity = Azure::Identity;
  const std::string tenant = first_set({settings.tenant_id, environment("AZURE_TENANT_ID")});
  const std::string client = first_set({settings.client_id, environment("AZURE_CLIENT_ID")});
  if (settings.identity == AzureSettings::Identity::managed) {
    return std::make_unique<identity::ManagedIdentityCredential>(client);
  }
  if (tenant.empty() || client.empty()) throw std::invalid_argument("tenant_id and client_id are not both set");
  if (settings.identity == AzureSettings::Identity::service_principal) {
    identity::ClientSecretCredentialOptions options;
    options.AuthorityHost = first_set({settings.authority, options.AuthorityHost});
    return std::make_unique<identity::ClientSecretCredential>(tenant, client, secret, options);
  }
  identity::WorkloadIdentityCredentialOptions options;
  options.TenantId = tenant;
  options.ClientId = client;
  options.AuthorityHost = first_set({settings.authority, options.AuthorityHost});
  options.TokenFilePath = first_set({settings.token_file, options.TokenFilePath});
  return std::make_unique<identity::WorkloadIdentityCredential>(options);
}

Expiring<std::string> ask_for_token(const AzureSettings& settings, const Location& where) {
  const std::string secret = first_set({settings.client_secret, environment("AZURE_CLIENT_SECRET")});
  try {
    Azure::Core::Credentials::TokenRequestContext request;
    request.Scopes = {"https://storage.azure.com/.default"};
    const auto token = credential_for(settings, secret)->GetToken(request, {});
    return {token.Token, static_cast<std::chrono::system_clock::time_point>(token.ExpiresOn)};
  } catch (const std::exception& failure) {  // The library has already retried what can be.
    std::string words = failure.what();
    std::ranges::replace(words, '\n', ' ');
    throw Error(Fault::fatal, "store.login",
                fmt::format("Microsoft Entra ID gave no token: {}.", server_words(words, std::array{secret})),
                "Check the identity's settings.", where);
  }
}

}  // namespace

std::function<std::string()> entra_login(const AzureSettings& settings, const Location& where) {
  const auto token = std::make_shared<Renewing<std::string>>([=] { return ask_for_token(settings, where); });
  return [token] { return token->get(); };
}

}  // namespace landfall
