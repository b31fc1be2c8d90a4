#pragma once

#include <memory>

#include "base/file.h"
#include "target/target.h"
#include "target/volume/jobs.h"
#include "target/volume/publisher.h"

namespace landfall {

// definition/ has a Volume too, and the linker would mix up their members.
inline namespace volumes {

struct Volume {
  const TargetContext& context;
  const Layout& layout;
  VolumeLedger& ledger;
  Publisher& publisher;
};

}  // namespace volumes

/// Drafts every output of a shipment. The result keeps `lock`, the target's, until it has committed or is destroyed.
std::unique_ptr<Staged> stage_outputs(const Volume& volume, const Shipment& shipment, File lock);

}  // namespace landfall
