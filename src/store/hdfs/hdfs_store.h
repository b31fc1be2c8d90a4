#pragma once

#include <memory>

#include "definition/connection.h"
#include "store/store.h"

namespace landfall {

std::unique_ptr<Store> open_hdfs(const Connection& connection);

}  // namespace landfall
