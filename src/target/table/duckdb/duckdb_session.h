#pragma once

#include <functional>
#include <memory>

#include "target/table/duckdb/database.h"
#include "target/table/warehouse.h"

namespace landfall::duck {

/// The caller has the sole use of `database` until the session calls `release`, saying whether it is still sound.
std::unique_ptr<Session> start_session(Database& database, std::move_only_function<void(bool is_sound)> release);

}  // namespace landfall::duck
