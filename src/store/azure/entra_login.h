#pragma once

#include <functional>
#include <string>

#include "store/azure/azure_settings.h"

namespace landfall {

/// Gives a bearer token for storage, which it keeps until that nears its end. It contacts nothing before its first
/// call, and is safe on any thread.
std::function<std::string()> entra_login(const AzureSettings& settings, const Location& where);

}  // namespace landfall
