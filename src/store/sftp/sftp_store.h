#pragma once

#include "store/store_kind.h"

namespace landfall {

StoreKind sftp_kind();

}  // namespace landfall
