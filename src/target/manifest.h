#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "store/store.h"
#include "target/ledger.h"

namespace landfall {

/// A copy of a ledger, as gzipped JSON Lines on any store.
class Manifest {
 public:
  Manifest(std::shared_ptr<Store> store, std::string path);

  /// Whether this ledger once wrote the manifest and it is now gone, which asks for every file to be read again.
  bool was_deleted(Ledger& ledger);

  /// Writes the ledger's entries whose place `keep` accepts, whole or not at all, unless the manifest already says
  /// just that.
  void write(Ledger& ledger, const std::function<bool(std::string_view place)>& keep);

 private:
  std::shared_ptr<Store> store_;
  std::string path_;
};

}  // namespace landfall
