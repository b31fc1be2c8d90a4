#include "bytes/pgp.h"

#include <cstdint>

namespace landfall {

bool is_pgp_message(std::string_view head) {
  if (head.starts_with("-----BEGIN PGP MESSAGE-----")) return true;
  if (head.size() < 8) return false;
  // A message starts with a session key packet (RFC 9580, 4.2 and 10.3): a tag, a length, then a small version.
  constexpr unsigned public_key_packet = 1;
  constexpr unsigned passphrase_packet = 3;
  const auto byte = [&](std::size_t at) { return static_cast<std::uint8_t>(head[at]); };
  if ((byte(0) & 0x80) == 0) return false;
  const bool legacy = (byte(0) & 0x40) == 0;
  const unsigned tag = legacy ? (byte(0) >> 2) & 0x0f : byte(0) & 0x3f;
  const std::size_t length_bytes = legacy ? 1U << (byte(0) & 1) : (byte(1) < 192 ? 1 : 2);
  const unsigned version = byte(1 + length_bytes);
  return (tag == public_key_packet || tag == passphrase_packet) && version >= 3 && version <= 6;
}

}  // namespace landfall
