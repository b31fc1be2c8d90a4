#pragma once

#include "store/store_kind.h"

namespace landfall {

StoreKind azure_kind();

}  // namespace landfall
