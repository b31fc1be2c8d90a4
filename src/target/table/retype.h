#pragma once

#include <span>
#include <string>

#include "definition/task.h"
#include "target/table/warehouse.h"

namespace landfall {

struct TypeChange {
  CatalogColumn from;
  CatalogColumn to;
  bool declared = false;  ///< The user asked for it, rather than a file's values.
};

/// Whether a cast keeps every value that it does not refuse.
bool widens(Type from, Type to);

/// Changes columns' types, and refuses if that would change a value. Rows that meet the condition `leaving`, if one
/// is given, are about to be deleted and need not fit.
void change_types(Session& session, const Task& task, const TableName& name, std::span<const TypeChange> changes,
                  const std::string& leaving);

}  // namespace landfall
