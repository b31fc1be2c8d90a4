#pragma once

#include "store/store_kind.h"

namespace landfall {

StoreKind hdfs_kind();

}  // namespace landfall
