#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>

#include "target/table/warehouse.h"

namespace landfall::postgres {

/// A query for the oid of a table, or of any other relation of that name.
std::string oid_query(const Session& session, const TableName& name);

std::optional<CatalogTable> describe_table(Session& session, const TableName& name);

/// Drops the views that use these columns, and the views on those, runs `alter`, and makes them again with their
/// owners, options, grants and comments. Refuses if one has more to it than that.
void without_views(Session& session, const TableName& name, std::span<const std::string> columns,
                   const std::function<void()>& alter);

}  // namespace landfall::postgres
