#pragma once

#include <functional>
#include <vector>

#include "base/error.h"
#include "target/volume/layout.h"
#include "target/volume/records.h"

/// What publishing and recovery do to a target's files, in the order that they do it. Each can be done again.
namespace landfall {

void sync_temporaries(const VolumeLayout& layout, const Intent& intent);

/// Removes the markers of every file that is about to change.
void remove_markers(const VolumeLayout& layout, const Intent& intent);

/// After a kill: works out from the files themselves which changes can be finished.
void abandon_what_did_not_land(const VolumeLayout& layout, std::vector<Change>& changes);

/// Gives temporaries their names. `refused` hears of a change whose name the store will not take.
void move_temporaries(const VolumeLayout& layout, Intent& intent,
                      const std::function<void(std::size_t change, const Error&)>& refused);

/// Cuts off the appends of abandoned changes, removes their new files, and puts back the markers that still hold.
void undo_abandoned(const VolumeLayout& layout, const Intent& intent);

void remove_stale_and_sync(const VolumeLayout& layout, const Intent& intent);

/// Those with content come first, since an empty one such as `.ok` says that all is ready.
void write_markers(const VolumeLayout& layout, const Intent& intent);

}  // namespace landfall
