#include "run/plan/known_files.h"

#include <xxhash.h>

#include <algorithm>
#include <bit>
#include <utility>

namespace landfall {

KnownFiles::KnownFiles(Ledger& ledger, std::span<const std::string> roots) {
  ledger.scan([&](std::string_view place, std::string_view version, Trust trust) {
    const XXH128_hash_t hash = XXH3_128bits(place.data(), place.size());
    entries_.push_back({hash.low64, hash.high64, XXH3_64bits(version.data(), version.size()), 0, trust});
    const auto holds = [&](const std::string& root) {
      return place.starts_with(root) &&
             (place.size() == root.size() || root.ends_with('/') || place[root.size()] == '/');
    };
    if (std::ranges::none_of(roots, holds)) elsewhere_.append(place).push_back('\0');
  });
  buckets_.resize(std::bit_ceil(entries_.size() + 1));
  std::uint32_t number = 0;
  for (Entry& entry : entries_) entry.next = std::exchange(buckets_[entry.place_low & (buckets_.size() - 1)], ++number);
}

void KnownFiles::visit_elsewhere(const std::function<void(std::string_view place)>& visit) const {
  for (std::size_t at = 0; at < elsewhere_.size();) {
    const std::string_view place(&elsewhere_[at]);
    visit(place);
    at += place.size() + 1;
  }
}

KnownFiles::Match KnownFiles::look_up(std::string_view place, std::string_view version) const {
  const XXH128_hash_t hash = XXH3_128bits(place.data(), place.size());
  for (std::uint32_t number = buckets_[hash.low64 & (buckets_.size() - 1)]; number != 0;) {
    const Entry& entry = entries_[number - 1];
    if (entry.place_low == hash.low64 && entry.place_high == hash.high64) {
      return {true, entry.version == XXH3_64bits(version.data(), version.size()), entry.trust};
    }
    number = entry.next;
  }
  return {};
}

}  // namespace landfall
