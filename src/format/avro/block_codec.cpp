#include "format/avro/block_codec.h"

#include <fmt/format.h>
#include <isa-l/crc.h>
#include <isa-l/igzip_lib.h>
#include <snappy.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

#include "base/text.h"
#include "bytes/compression.h"
#include "bytes/lookahead.h"
#include "format/typed/typed_batch.h"

namespace landfall {
namespace {

constexpr std::size_t step = 64 << 10;

Error block_too_large() {
  return {Fault::bad_file, "format.too_large",
          fmt::format("A block of this Avro file holds more than the limit of {}.", human_bytes(most_held_block_bytes)),
          "Ask the sender to write smaller blocks (Avro's sync interval)."};
}

class HeldInput final : public Input {
 public:
  explicit HeldInput(Buffer bytes) : bytes_(std::move(bytes)) {}
  std::size_t read(std::span<char> into) override {
    const std::size_t count = bytes_.view().copy(into.data(), into.size(), taken_);
    taken_ += count;
    return count;
  }

 private:
  Buffer bytes_;
  std::size_t taken_ = 0;
};

/// Deflate with no header and no checksum. Python's writers leave some of zlib's after it, which is passed over.
class RawInflater final : public Input {
 public:
  explicit RawInflater(std::unique_ptr<Input> stored) : stored_(std::move(stored)) { isal_inflate_init(&state_); }

  std::size_t read(std::span<char> into) override {
    const auto room = static_cast<std::uint32_t>(std::min(into.size(), most_held_block_bytes));
    state_.next_out = reinterpret_cast<std::uint8_t*>(into.data());
    state_.avail_out = room;
    while (state_.avail_out == room && state_.block_state != ISAL_BLOCK_FINISH) {
      const std::string_view in = stored_.peek(step);
      state_.next_in = reinterpret_cast<std::uint8_t*>(const_cast<char*>(in.data()));
      state_.avail_in = in.size();
      const bool failed = isal_inflate(&state_) != ISAL_DECOMP_OK;
      const bool stuck =
          state_.avail_in == in.size() && state_.avail_out == room && state_.block_state != ISAL_BLOCK_FINISH;
      if (failed || stuck) throw damaged_file("Avro", "a block does not inflate");
      stored_.skip(in.size() - state_.avail_in);
    }
    return room - state_.avail_out;
  }

 private:
  Lookahead stored_;
  inflate_state state_;
};

Buffer read_within_limit(Input& input) {
  Buffer bytes;
  while (true) {
    bytes.reserve(bytes.size() + 2 * step);
    const std::size_t room = std::min(bytes.capacity(), most_held_block_bytes + 1) - bytes.size();
    const std::size_t count = input.read({bytes.data() + bytes.size(), room});
    if (count == 0) return bytes;
    bytes.resize(bytes.size() + count);
    if (bytes.size() > most_held_block_bytes) throw block_too_large();
  }
}

/// Raw snappy, then the big-endian CRC-32 of what it expands to.
Buffer unsnappy(std::string_view stored) {
  constexpr std::size_t most_expansion = 32;
  std::uint32_t checksum = 0;
  std::size_t size = 0;
  const std::string_view packed = stored.substr(0, std::max(stored.size(), sizeof checksum) - sizeof checksum);
  if (!snappy::GetUncompressedLength(packed.data(), packed.size(), &size) || size > most_expansion * packed.size()) {
    throw damaged_file("Avro", "a block declares a size that it cannot have");
  }
  if (size > most_held_block_bytes) throw block_too_large();
  Buffer bytes;
  bytes.resize(size);
  std::memcpy(&checksum, packed.end(), sizeof checksum);
  if (!snappy::RawUncompress(packed.data(), packed.size(), bytes.data()) ||
      std::byteswap(checksum) != crc32_gzip_refl(0, reinterpret_cast<const std::uint8_t*>(bytes.data()), size)) {
    throw damaged_file("Avro", "a block does not match its checksum");
  }
  return bytes;
}

}  // namespace

AvroCodec avro_codec(std::string_view name) {
  constexpr std::string_view names[] = {"null", "deflate", "snappy", "zstandard", "bzip2", "xz"};
  const auto* found = std::ranges::find(names, name);
  if (found != std::end(names)) return static_cast<AvroCodec>(found - names);
  throw Error(Fault::bad_file, "avro.codec", fmt::format("{} is not one of Avro's codecs.", excerpt(name)),
              "Ask the sender to use deflate, snappy, zstandard, bzip2, xz or none.");
}

Buffer expand_block(AvroCodec codec, Buffer stored) {
  if (codec == AvroCodec::null) return stored;
  if (codec == AvroCodec::snappy) return unsnappy(stored.view());
  return read_within_limit(*stream_block(codec, std::make_unique<HeldInput>(std::move(stored))));
}

std::unique_ptr<Input> stream_block(AvroCodec codec, std::unique_ptr<Input> stored) {
  switch (codec) {
    case AvroCodec::deflate:
      return std::make_unique<RawInflater>(std::move(stored));
    case AvroCodec::snappy:
      return std::make_unique<HeldInput>(unsnappy(read_within_limit(*stored).view()));
    case AvroCodec::zstandard:
      return decompress(Codec::zstd, std::move(stored));
    case AvroCodec::bzip2:
      return decompress(Codec::bzip2, std::move(stored));
    case AvroCodec::xz:
      return decompress(Codec::xz, std::move(stored));
    default:
      return stored;
  }
}

}  // namespace landfall
