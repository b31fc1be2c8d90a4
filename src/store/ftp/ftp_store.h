#pragma once

#include "store/store_kind.h"

namespace landfall {

StoreKind ftp_kind();
StoreKind ftps_kind();

}  // namespace landfall
