#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "base/error.h"
#include "target/manifest.h"
#include "target/volume/layout.h"
#include "target/volume/records.h"
#include "target/volume/volume_ledger.h"

namespace landfall {

/// Takes intents through their phases, so that a kill at any moment can be finished or undone. The caller holds the
/// target's lock.
class Publisher {
 public:
  /// Gives up a change because of an error that is one file's own.
  using Abandon = std::function<void(std::size_t change, const Error& error)>;

  Publisher(const VolumeLayout& layout, VolumeLedger& ledger, Manifest* manifest);

  /// Settles whatever an earlier run left here, or, when `thorough`, beside the manifest.
  void recover(bool thorough);

  /// Announces that temporaries are about to appear in these folders.
  Intent open(std::vector<std::string> folders);

  /// Publishes the intent's changes, whose temporaries are all written. `land` does the writes that have none.
  /// `has_litter` says that there are other temporaries too.
  void publish(Intent& intent, const std::function<void()>& land, const Abandon& abandon, bool has_litter);

 private:
  void record(const Intent& intent);
  void settle(Intent& intent);
  void complete(Intent& intent, const Abandon& abandon, bool has_litter);
  void close(Intent& intent, bool has_litter);

  const VolumeLayout& layout_;
  VolumeLedger& ledger_;
  Manifest* manifest_;
};

}  // namespace landfall
