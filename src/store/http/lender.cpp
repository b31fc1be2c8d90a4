#include "store/http/lender.h"

#include <fmt/format.h>

#include "base/text.h"

namespace landfall {

std::optional<Connection> choose_lender(const Url& url, std::span<const Connection> known,
                                        const std::function<Fit(const Connection&)>& fit) {
  for (const Fit wanted : {Fit::named, Fit::possible}) {
    std::optional<Connection> found;
    for (const Connection& connection : known) {
      if (fit(connection) != wanted) continue;
      if (found) {
        throw Error(Fault::usage, "store.several_connections",
                    fmt::format("{} could mean the connection {} or {}.", excerpt(url.scheme + "://" + url.host),
                                excerpt(found->name), excerpt(connection.name)),
                    "Write the place as CONNECTION:path.");
      }
      found = connection;
    }
    if (found) return found;
  }
  return std::nullopt;
}

Connection implied_connection(std::string type, const HttpFields& settings) {
  Connection connection{.type = std::move(type), .settings = {.shape = Node::Shape::map}};
  for (const auto& [key, value] : settings) {
    if (!value.empty()) connection.settings.set(key, Node::scalar(value));
  }
  return connection;
}

void refuse_login_in(const Url& url) {
  if (url.user.empty() && url.password.empty()) return;
  throw Error(Fault::usage, "store.address", fmt::format("A login does not belong in a {}:// URL.", url.scheme),
              "Put it in a connection or in the environment.");
}

}  // namespace landfall
