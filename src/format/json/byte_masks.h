#pragma once

#include <hwy/highway.h>

#include <bit>
#include <cstddef>
#include <cstdint>

/// Comparisons of a few bytes at once, with the vectors that every processor of the target has. Bit N is byte N.
namespace landfall::json {

namespace hn = hwy::HWY_NAMESPACE;

constexpr std::size_t vector_bytes = 16;
using Bytes = hn::FixedTag<std::uint8_t, vector_bytes>;

inline auto load_bytes(const char* at) { return hn::LoadU(Bytes(), reinterpret_cast<const std::uint8_t*>(at)); }

/// Which of `Width` bytes are any of `Wanted`.
template <std::size_t Width, char... Wanted>
inline std::uint64_t find_bytes(const char* at) {
  std::uint64_t found = 0;
#pragma GCC unroll 4
  for (std::size_t part = 0; part < Width; part += vector_bytes) {
    const auto bytes = load_bytes(at + part);
    auto any = hn::MaskFalse(Bytes());
    ((any = hn::Or(any, hn::Eq(bytes, hn::Set(Bytes(), Wanted)))), ...);
    found |= hn::BitsFromMask(Bytes(), any) << part;
  }
  return found;
}

inline std::uint64_t low_bits(std::size_t count) { return count >= 64 ? ~0ULL : (1ULL << count) - 1; }

/// The first byte from `at` on that is no digit.
inline const char* pass_digits(const char* at) {
  for (;; at += vector_bytes) {
    const auto values = hn::Sub(load_bytes(at), hn::Set(Bytes(), '0'));
    const std::uint64_t others = hn::BitsFromMask(Bytes(), hn::Gt(values, hn::Set(Bytes(), 9)));
    if (others != 0) return at + std::countr_zero(others);
  }
}

/// Reads up to 15 bytes past both.
inline bool same_bytes(const char* left, const char* right, std::size_t size) {
  const auto differing = [&](std::size_t at) {
    return hn::BitsFromMask(Bytes(), hn::Ne(load_bytes(left + at), load_bytes(right + at)));
  };
  std::size_t at = 0;
  for (; size - at > vector_bytes; at += vector_bytes) {
    if (differing(at) != 0) return false;
  }
  return (differing(at) & ((1U << (size - at)) - 1)) == 0;
}

}  // namespace landfall::json
