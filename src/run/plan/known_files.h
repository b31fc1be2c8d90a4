#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "target/ledger.h"

namespace landfall {

/// What planning needs of a ledger, in 32 bytes a file, and the places that lie outside the task's roots.
class KnownFiles {
 public:
  struct Match {
    bool known = false;
    bool same_version = false;
    Trust trust = Trust::version;
  };

  KnownFiles(Ledger& ledger, std::span<const std::string> roots);

  bool empty() const { return entries_.empty(); }
  Match look_up(std::string_view place, std::string_view version) const;

  bool has_elsewhere() const { return !elsewhere_.empty(); }
  void visit_elsewhere(const std::function<void(std::string_view place)>& visit) const;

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
  std::string elsewhere_;  ///< Each place ends with a NUL.
};

}  // namespace landfall
