#pragma once

#include <memory>
#include <string>

#include "store/store.h"
#include "target/manifest.h"
#include "target/target.h"

namespace landfall {

/// The target of a copy or convert task. `folder` is the volume's or the location's path on `store`, as the user
/// wrote it, parameters and all; `target.folder` goes below it. `manifest` may be null, and must outlive the target.
std::unique_ptr<Target> open_volume(std::shared_ptr<Store> store, const std::string& folder, Manifest* manifest,
                                    const TargetContext& context);

}  // namespace landfall
