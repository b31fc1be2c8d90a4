#pragma once

#include <string>
#include <vector>

#include "definition/workspace.h"

namespace landfall {

struct Volume {
  std::string name;      ///< catalog.schema.volume
  std::string location;  ///< Any place but another volume.
};

/// The volumes in catalog.yml.
std::vector<Volume> list_volumes(const Workspace& workspace);
Volume find_volume(const Workspace& workspace, const std::string& name, const Location& named_at = {});

/// Adds a volume, in the workspace's own folder if `location` is empty. Making the same one again changes nothing.
Volume create_volume(const Workspace& workspace, const std::string& name, const std::string& location);

}  // namespace landfall
