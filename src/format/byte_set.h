#pragma once

#include <hwy/highway.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace landfall {

/// A few bytes to look for in values. It uses the 16-byte vectors that every CPU has: values are short, and a call
/// through run-time dispatch would cost more than wider ones save.
template <std::size_t most_members>
class ByteSet {
 public:
  /// The set also holds every byte less than `below`. `members` must not be empty.
  ByteSet(std::string_view members, std::uint8_t below) {
    below_.fill(below);
    for (std::size_t index = 0; index < most_members; ++index) {
      members_[index].fill(static_cast<std::uint8_t>(members[std::min(index, members.size() - 1)]));
    }
  }

  /// The first member in `[from, end)`, or `end`. Reads up to 16 bytes past `end`.
  HWY_INLINE const char* find(const char* from, const char* end) const {
    namespace hn = hwy::HWY_NAMESPACE;
    const hn::CappedTag<std::uint8_t, width> tag;
    do {
      const auto bytes = hn::LoadU(tag, reinterpret_cast<const std::uint8_t*>(from));
      auto found = hn::Lt(bytes, hn::Load(tag, below_.data()));
      HWY_UNROLL(8)
      for (std::size_t index = 0; index < most_members; ++index) {
        found = hn::Or(found, hn::Eq(bytes, hn::Load(tag, members_[index].data())));
      }
      if (const auto first = hn::FindFirstTrue(tag, found); first >= 0) return std::min(from + first, end);
      from += hn::Lanes(tag);
    } while (from < end);
    return end;
  }

 private:
  static constexpr std::size_t width = 16;
  using Repeated = std::array<std::uint8_t, width>;

  alignas(width) Repeated below_;
  alignas(width) std::array<Repeated, most_members> members_;
};

}  // namespace landfall
