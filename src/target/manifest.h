#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "store/store.h"
#include "target/ledger.h"

namespace landfall {

using PlaceFilter = std::function<bool(std::string_view place)>;
using LineSink = std::function<void(std::string_view line)>;

/// A ledger that can be rebuilt from its manifest, and so decides what that holds.
class PortableLedger : public Ledger {
 public:
  /// Names the target, the same in any workspace.
  virtual std::string identity() = 0;
  /// Changes whenever an entry does.
  virtual std::string revision() = 0;
  /// Gives every record as JSON, but for those of places that `keep`, if set, refuses.
  virtual void dump(const PlaceFilter& keep, const LineSink& sink) = 0;
};

/// A manifest's first line.
struct ManifestHead {
  std::string format = "landfall-manifest";
  std::int64_t version = 1;
  std::string target;    ///< Of a PortableLedger.
  std::string revision;  ///< The same.
  std::string summary;   ///< Of the entries, where `revision` does not decide them.

  bool operator==(const ManifestHead&) const = default;
};

/// A copy of a ledger, as gzipped JSON Lines on any store, and the intents that are newer than it.
class Manifest {
 public:
  Manifest(std::shared_ptr<Store> store, std::string path);

  /// Whether this ledger once wrote the manifest and it is now gone, which asks for every file to be read again.
  bool was_deleted(Ledger& ledger);

  /// Writes the ledger's entries whose place `keep` accepts, whole or not at all, unless the manifest already says
  /// just that. An empty `keep` accepts all, and spares a volume's ledger a scan.
  void write(Ledger& ledger, const PlaceFilter& keep);

  std::string place();
  /// The ledger's note that holds the revision last read from here or written to here.
  std::string note_key();

  /// Nothing if there is no manifest. One that is not of `target` is an error.
  std::optional<ManifestHead> head(const std::string& target);
  /// The lines after the head.
  void read(const LineSink& sink);

  /// The intents beside the manifest, by id.
  std::map<std::string, std::string> intents();
  void save_intent(const std::string& id, std::string_view record);
  /// Says that the ledger holds all of an intent, so that the next `write` can remove it.
  void retire_intent(const std::string& id);
  void remove_intents(const std::set<std::string>& ids);

 private:
  const std::string& path();
  std::string intent_path(const std::string& id);
  const std::optional<FileInfo>& file();

  std::shared_ptr<Store> store_;
  std::string given_path_;
  std::string path_;  ///< Absolute, once it is needed.
  bool has_looked_ = false;
  std::optional<FileInfo> file_;
  std::set<std::string> retired_;
};

}  // namespace landfall
