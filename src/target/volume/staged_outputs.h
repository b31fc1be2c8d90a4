#pragma once

#include <memory>

#include "base/file.h"
#include "target/target.h"
#include "target/volume/jobs.h"
#include "target/volume/publisher.h"

namespace landfall {

struct VolumeTools {
  const TargetContext& context;
  const VolumeLayout& layout;
  VolumeLedger& ledger;
  Publisher& publisher;
};

/// Drafts every output of a shipment. The result keeps `lock`, the target's, until it has committed or is destroyed.
std::unique_ptr<Staged> stage_outputs(const VolumeTools& volume, const Shipment& shipment, File lock);

}  // namespace landfall
