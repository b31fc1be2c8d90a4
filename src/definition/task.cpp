#include "definition/task.h"

namespace landfall {

Error Task::error_at(std::string_view key, std::string cause, std::string remedy) const {
  const Node* node = definition.find(key);
  return {Fault::usage, "definition.bad_value", std::move(cause), std::move(remedy),
          node != nullptr ? node->where : Location{definition.where.file}};
}

}  // namespace landfall
