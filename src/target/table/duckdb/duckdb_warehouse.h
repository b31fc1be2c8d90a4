#pragma once

#include <memory>

#include "target/table/warehouse.h"

namespace landfall {

WarehouseKind duckdb_kind();

/// `for_user` is for running a user's SQL rather than loads.
std::unique_ptr<Warehouse> open_duckdb(const Connection& connection, Notices& notices, bool for_user);

}  // namespace landfall
