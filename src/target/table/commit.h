#pragma once

#include "shape/shaper.h"
#include "target/table/warehouse.h"
#include "target/target.h"

namespace landfall {

/// Lands a shipment that `shaper` has surveyed, as Staged::commit describes. `files` are the shaper's.
void commit_shipment(Session& session, const TargetContext& context, const TableName& name, const Shipment& shipment,
                     Shaper& shaper, std::span<Delivery* const> files);

}  // namespace landfall
