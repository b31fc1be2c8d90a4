#pragma once

#include <bit>
#include <cstdint>
#include <cstring>

/// Eight characters at a time in one register, the first in the lowest byte.
namespace landfall::swar {

static_assert(std::endian::native == std::endian::little);

constexpr std::uint64_t each_byte = 0x0101010101010101;

inline std::uint64_t load(const char* text) {
  std::uint64_t word = 0;
  std::memcpy(&word, text, sizeof word);
  return word;
}

/// The top bit of each byte that is above its byte in `limits`. The byte after one above 127 may be marked too.
constexpr std::uint64_t above(std::uint64_t word, std::uint64_t limits) {
  return ((word + (0x7F * each_byte - limits)) | word) & (0x80 * each_byte);
}

/// Makes each byte the two-digit number that starts at it.
constexpr std::uint64_t pairs(std::uint64_t digits) { return digits * 10 + (digits >> 8); }

constexpr unsigned byte_at(std::uint64_t word, unsigned index) { return (word >> (8 * index)) & 0xFF; }

/// The number that eight digits spell.
constexpr std::uint64_t value(std::uint64_t digits) {
  const std::uint64_t twos = pairs(digits) & 0x00FF00FF00FF00FF;
  const std::uint64_t fours = ((twos * (1 + (100 << 16))) >> 16) & 0x0000FFFF0000FFFF;
  return (fours * (1 + (std::uint64_t{10000} << 32))) >> 32;
}

}  // namespace landfall::swar
