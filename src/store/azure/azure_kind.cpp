#include "store/azure/azure_kind.h"

#include <fmt/format.h>

#include "base/text.h"
#include "store/azure/azure_settings.h"
#include "store/azure/azure_store.h"
#include "store/http/lender.h"
#include "store/http/wire.h"

namespace landfall {
namespace {

/// The environment's login is for the account that it names, and goes to no other.
Connection from_environment(const std::string& account, const std::string& endpoint) {
  Connection named =
      implied_connection("azure", {{"connection_string", environment("AZURE_STORAGE_CONNECTION_STRING")}});
  if (named.settings.children.empty() && !environment("AZURE_STORAGE_ACCOUNT").empty()) {
    named = implied_connection("azure", {{"account", environment("AZURE_STORAGE_ACCOUNT")},
                                         {"key", environment("AZURE_STORAGE_KEY")},
                                         {"sas", environment("AZURE_STORAGE_SAS_TOKEN")}});
  }
  if (!named.settings.children.empty() && (account.empty() || AzureSettings::of(named).account == account))
    return named;
  if (!account.empty()) return implied_connection("azure", {{"account", account}, {"endpoint", endpoint}});
  throw Error(Fault::usage, "store.no_connection", "Nothing says which storage account this container is in.",
              "Add a connection of type azure, or write abfss://CONTAINER@ACCOUNT.dfs.core.windows.net/path.");
}

/// az://container/path, az://account.blob.SUFFIX/container/path or abfss://container@account.dfs.SUFFIX/path.
Place locate(const Url& url, std::span<const Connection> known) {
  if (!url.password.empty() || url.path.contains("sig=")) {
    throw Error(Fault::usage, "store.address", "A key or SAS does not belong in a path, where it would be recorded.",
                "Put it in a connection's key or sas.");
  }
  const bool names_account = !url.user.empty() || url.host.contains('.');
  const std::string container = names_account ? url.user : url.host;
  const std::string path = container.empty() ? url.path : '/' + container + url.path;

  std::string account;
  std::string endpoint;
  if (names_account) {
    endpoint = ascii_lower(url.host);
    account = endpoint.substr(0, endpoint.find('.'));
    if (endpoint == account) endpoint.clear();
    // A Data Lake account serves the same files at its Blob address.
    if (endpoint.starts_with(account + ".dfs.")) endpoint.replace(account.size(), 5, ".blob.");
  }
  const std::optional<Connection> lender = choose_lender(url, known, [&](const Connection& connection) {
    if (!names_account) return Fit::possible;
    const AzureSettings settings = AzureSettings::of(connection);
    const bool same = settings.account == account ||
                      Endpoint::parse(settings.endpoint, connection.settings.where).host.starts_with(account + '.');
    return same ? Fit::named : Fit::none;
  });
  return {lender ? *lender : from_environment(account, endpoint), path};
}

}  // namespace

StoreKind azure_kind() {
  return {"azure", {"az", "abfss", "abfs", "wasbs", "wasb"}, options_of<AzureSettings>, open_azure, locate};
}

}  // namespace landfall
