#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>

#include "bytes/buffer.h"
#include "format/typed/meaning.h"

namespace landfall {

/// The double that has the same shortest spelling: 0.1f gives 0.1.
double widen(float value);
double widen_half(std::string_view two_bytes);

/// One to sixteen big-endian bytes of two's complement. All sixteen from their start must be readable.
inline __int128 read_big_endian(const char* bytes, std::size_t size) {
  unsigned __int128 bits = 0;
  std::memcpy(&bits, bytes, sizeof bits);
  return static_cast<__int128>(std::byteswap(bits)) >> (8 * (sizeof bits - size));
}

/// Spells a stored number. Returns false, having spelled the bare number, if no value of its kind is that large.
bool append_number(Buffer& out, const Meaning& meaning, __int128 value);
/// Big-endian two's complement of any length, over ten to the `scale`.
void append_wide_decimal(Buffer& out, std::string_view bytes, int scale);
void append_interval(Buffer& out, std::string_view twelve_bytes);
void append_uuid(Buffer& out, std::string_view sixteen_bytes);
/// UTF-8 stays as it is, while backslashes, control characters and all other bytes become `\xHH`.
void append_binary(Buffer& out, std::string_view bytes);

}  // namespace landfall
