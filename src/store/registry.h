#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "store/store_kind.h"

namespace landfall {

const std::vector<StoreKind>& store_kinds();

struct TransferPolicy {
  unsigned retries = 3;
  std::uint64_t bytes_per_second = 0;  ///< For reads; 0 is no limit.
};

/// The connection's store, wrapped so that transient faults are retried with back-off, a broken Input resumes at its
/// offset in the same version, and reads keep to the rate. A broken Output throws, and its writer starts again.
std::shared_ptr<Store> open_store(const Connection& connection, const TransferPolicy& policy = {});

}  // namespace landfall
