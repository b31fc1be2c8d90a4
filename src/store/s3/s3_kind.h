#pragma once

#include "store/store_kind.h"

namespace landfall {

StoreKind s3_kind();
StoreKind cos_kind();

}  // namespace landfall
