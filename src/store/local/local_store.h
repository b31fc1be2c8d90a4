#pragma once

#include "store/store_kind.h"

namespace landfall {

/// This machine's file systems.
StoreKind local_kind();

}  // namespace landfall
