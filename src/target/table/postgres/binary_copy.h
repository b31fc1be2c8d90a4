#pragma once

#include <span>
#include <string_view>

#include "bytes/buffer.h"
#include "target/table/warehouse.h"

namespace landfall::postgres {

constexpr std::string_view copy_header{"PGCOPY\n\377\r\n\0\0\0\0\0\0\0\0\0", 19};
constexpr std::string_view copy_trailer = "\377\377";

/// Rows in COPY's binary format. The server casts nothing there, so each value takes the form of its column's type.
Buffer encode_rows(const Rows& rows, std::span<const CatalogColumn> columns);

}  // namespace landfall::postgres
