#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "run/job.h"
#include "run/plan/listing.h"

namespace landfall {

enum class Verdict { take, unchanged, wait, skip, fail };

struct PlannedFile {
  const Origin* origin = nullptr;
  const FileInfo* file = nullptr;
  Verdict verdict = Verdict::take;
  std::string reason;
  bool known = false;            ///< The ledger has some version of it.
  bool again = false;            ///< It is to be read even if its bytes are the same.
  bool committed = false;        ///< The ledger has this very version, and trusts it.
  Trust trust = Trust::version;  ///< What its entry will say.
  Duration unsettled{};          ///< How much longer it must hold still.

  std::string_view name() const { return origin->name_of(*file); }
  std::string place() const { return origin->store->place(file->path); }
};

/// What a run would do with each file.
struct Plan {
  Listing listing;
  /// In name order. Unless the listing `explains`, files that need nothing done are only counted.
  std::vector<PlannedFile> files;
  std::uint64_t uneventful = 0;  ///< Unchanged files that are not among `files`.
  Instant listed_at;
  /// Entries whose folder has moved. A run has the ledger follow them, and plans again.
  std::vector<LedgerMove> moves;
};

enum class Purpose { run, explain };

/// Lists the sources, and judges each file by its name, the ledger and its markers. Writes nothing.
Plan make_plan(Job& job, Purpose purpose);

}  // namespace landfall
