#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "bytes/stream.h"

namespace landfall {

/// A running checksum.
class Digest {
 public:
  /// `fingerprint` (XXH3, 128 bits) is what ledgers store. The others are for partners' control files.
  enum class Kind { fingerprint, md5, sha1, sha256, sha512 };

  static std::unique_ptr<Digest> start(Kind kind = Kind::fingerprint);

  virtual ~Digest() = default;
  virtual void add(std::string_view bytes) = 0;
  /// In lower-case hex. Call it once.
  virtual std::string finish() = 0;
};

std::string fingerprint(std::string_view bytes);

/// The checksum of the rest of `input`.
std::string digest_of(Input& input, Digest::Kind kind = Digest::Kind::fingerprint);

}  // namespace landfall
