#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>

#include "store/http/client.h"
#include "store/store_kind.h"

/// Finding the connection for a URL that does not say everything about its store.
namespace landfall {

enum class Fit { none, possible, named };

/// The connection that fits best, if any does. A tie is a usage error, since the wrong one may hold other files.
std::optional<Connection> choose_lender(const Url& url, std::span<const Connection> known,
                                        const std::function<Fit(const Connection&)>& fit);

/// A connection with those of the settings that are not empty.
Connection implied_connection(std::string type, const HttpFields& settings);

void refuse_login_in(const Url& url);

}  // namespace landfall
