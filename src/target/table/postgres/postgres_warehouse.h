#pragma once

#include <memory>

#include "target/table/warehouse.h"

namespace landfall {

WarehouseKind postgres_kind();

std::unique_ptr<Warehouse> open_postgres(const Connection& connection, Notices& notices);

}  // namespace landfall
