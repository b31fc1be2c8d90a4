#pragma once

#include <memory>

#include "store/registry.h"

namespace landfall {

/// The wrapper that `open_store` describes.
std::shared_ptr<Store> with_retries(std::unique_ptr<Store> store, const TransferPolicy& policy);

}  // namespace landfall
