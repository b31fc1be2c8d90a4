#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "target/ledger.h"

namespace landfall {

/// What planning needs of a ledger, in 32 bytes a file.
class KnownFiles {
 public:
  struct Match {
    bool known = false;
    bool same_version = false;
    Trust trust = Trust::version;
  };

  explicit KnownFiles(Ledger& ledger);

  bool empty() const { return entries_.empty(); }
  Match look_up(std::string_view place, std::string_view version) const;

 private:
  struct Entry {
    std::uint64_t place_low;
    std::uint64_t place_high;
    std::uint64_t version;
    std::uint32_t next;  ///< In its bucket, counted from 1.
    Trust trust;
  };

  std::vector<Entry> entries_;
  std::vector<std::uint32_t> buckets_;
};

}  // namespace landfall
