#include <isa-l/crc.h>
#include <snappy.h>

#include <bit>
#include <cstdint>
#include <cstring>

#include "bytes/codecs.h"
#include "bytes/lookahead.h"

namespace landfall {
namespace {

constexpr std::size_t frame_bytes = std::size_t{64} << 10;
/// Fits the 256 KiB buffer that Hadoop reads with, even when compression makes it larger.
constexpr std::size_t block_bytes = std::size_t{128} << 10;
constexpr std::size_t most_block_bytes = std::size_t{64} << 20;

enum FrameType : std::uint8_t { compressed_frame = 0, stored_frame = 1, first_skippable_frame = 0x80 };

std::uint32_t little_endian(std::string_view bytes) {
  std::uint32_t value = 0;
  std::memcpy(&value, bytes.data(), sizeof value);
  return value;
}

void append_little_endian(Buffer& out, std::uint32_t value) {
  out.append({reinterpret_cast<const char*>(&value), sizeof value});
}

std::uint32_t masked_checksum(std::string_view bytes) {
  auto* data = reinterpret_cast<unsigned char*>(const_cast<char*>(bytes.data()));
  return std::rotr(~crc32_iscsi(data, static_cast<int>(bytes.size()), ~0U), 15) + 0xa282ead8U;
}

void compress_raw(std::string_view bytes, Buffer& out) {
  out.resize(snappy::MaxCompressedLength(bytes.size()));
  std::size_t size = 0;
  snappy::RawCompress(bytes.data(), bytes.size(), out.data(), &size);
  out.resize(size);
}

class SnappyInput final : public Input {
 public:
  explicit SnappyInput(std::unique_ptr<Input> compressed) : source_(std::move(compressed), block_bytes) {
    const std::string_view head = source_.peek(snappy_signature.size());
    if (head.empty()) throw cut_stream("snappy");
    framed_ = head.starts_with(snappy_signature);
  }

  std::size_t read(std::span<char> into) override {
    while (unread_.empty()) {
      if (block_left_ == 0 && source_.peek(1).empty()) return 0;
      unread_ = framed_ ? next_frame() : next_block_part();
    }
    const std::size_t count = unread_.copy(into.data(), into.size());
    unread_.remove_prefix(count);
    return count;
  }

 private:
  std::string_view take(std::size_t count) {
    const std::string_view bytes = source_.peek(count);
    if (bytes.size() < count) throw cut_stream("snappy");
    source_.skip(count);
    return bytes.substr(0, count);
  }

  std::string_view expand(std::string_view packed, std::size_t most) {
    std::size_t size = 0;
    if (snappy::GetUncompressedLength(packed.data(), packed.size(), &size) && size <= most) {
      plain_.resize(size);
      if (snappy::RawUncompress(packed.data(), packed.size(), plain_.data())) return plain_.view();
    }
    throw damaged_stream("snappy", "a block does not decode");
  }

  std::string_view next_frame() {
    const std::uint32_t header = little_endian(take(4));
    const std::uint8_t type = header & 0xff;
    const std::string_view body = take(header >> 8);
    if (type >= first_skippable_frame) return {};
    if (type > stored_frame || body.size() < 4) throw damaged_stream("snappy", "a frame is of no known type");
    const std::string_view plain = type == stored_frame ? body.substr(4) : expand(body.substr(4), frame_bytes);
    if (masked_checksum(plain) != little_endian(body)) throw damaged_stream("snappy", "its checksum is wrong");
    return plain;
  }

  std::size_t take_length() {
    const std::size_t length = std::byteswap(little_endian(take(4)));
    if (length > most_block_bytes) throw damaged_stream("snappy", "it is neither framed nor in Hadoop's block form");
    return length;
  }

  /// A block is its plain length, then compressed parts, each behind its own length, that add up to that.
  std::string_view next_block_part() {
    if (block_left_ == 0) block_left_ = take_length();
    if (block_left_ == 0) return {};
    const std::string_view plain = expand(take(take_length()), block_left_);
    block_left_ -= plain.size();
    return plain;
  }

  Lookahead source_;
  bool framed_ = false;
  std::size_t block_left_ = 0;
  Buffer plain_;
  std::string_view unread_;
};

}  // namespace

std::unique_ptr<Input> decompress_snappy(std::unique_ptr<Input> compressed) {
  return std::make_unique<SnappyInput>(std::move(compressed));
}

Buffer compress_snappy_blocks(std::string_view bytes) {
  Buffer out;
  if (bytes.empty()) append_little_endian(out, 0);
  Buffer packed;
  for (std::size_t at = 0; at < bytes.size(); at += block_bytes) {
    const std::string_view plain = bytes.substr(at, block_bytes);
    compress_raw(plain, packed);
    append_little_endian(out, std::byteswap<std::uint32_t>(plain.size()));
    append_little_endian(out, std::byteswap<std::uint32_t>(packed.size()));
    out.append(packed.view());
  }
  return out;
}

Buffer compress_snappy_frames(std::string_view bytes) {
  Buffer out(snappy_signature);
  Buffer packed;
  for (std::size_t at = 0; at < bytes.size(); at += frame_bytes) {
    const std::string_view plain = bytes.substr(at, frame_bytes);
    compress_raw(plain, packed);
    append_little_endian(out, ((packed.size() + 4) << 8) | compressed_frame);
    append_little_endian(out, masked_checksum(plain));
    out.append(packed.view());
  }
  return out;
}

}  // namespace landfall
