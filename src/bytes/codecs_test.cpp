#include <gtest/gtest.h>

#include <random>
#include <string>

#include "base/error.h"
#include "bytes/compression.h"
#include "bytes/encoding.h"
#include "bytes/testing.h"

namespace landfall {
namespace {

constexpr std::array all_codecs{Codec::gzip, Codec::bzip2,  Codec::zstd,         Codec::xz,
                                Codec::lz4,  Codec::snappy, Codec::snappy_framed};

std::string random_bytes(std::mt19937& random, std::size_t size, unsigned alphabet) {
  std::string bytes(size, '\0');
  for (char& byte : bytes) byte = static_cast<char>(random() % alphabet);
  return bytes;
}

std::string drain(Input& input, std::size_t step) {
  std::string all;
  std::string part(step, '\0');
  while (const std::size_t count = input.read(part)) all.append(part, 0, count);
  return all;
}

TEST(Codecs, JoinedMembersReadBackAtAnyChunkSize) {
  std::mt19937 random(1);
  for (const Codec codec : all_codecs) {
    for (const std::size_t step : {1, 7, 5000, 1 << 20}) {
      std::string plain;
      std::string packed;
      for (const std::size_t size : {300, 0, 1, 150'000, 0}) {
        const std::string member = random_bytes(random, size, step == 7 ? 256 : 5);
        plain += member;
        packed += compress(codec, member).view();
      }
      EXPECT_TRUE(drain(*decompress(codec, trickle(packed, step)), step) == plain) << static_cast<int>(codec);
    }
  }
}

TEST(Codecs, EveryCutIsAnError) {
  std::mt19937 random(2);
  for (const Codec codec : all_codecs) {
    const Buffer packed = compress(codec, random_bytes(random, 200, 5));
    for (std::size_t size = 0; size < packed.size(); ++size) {
      // The framing format has no end mark, so its signature alone is a whole, empty stream.
      if (codec == Codec::snappy_framed && size == 10) continue;
      EXPECT_THROW(decompress(codec, trickle(packed.view().substr(0, size), 64))->read_all(), Error)
          << static_cast<int>(codec) << " cut to " << size;
    }
  }
}

TEST(Codecs, NoFlippedBitChangesTheResultSilently) {
  std::mt19937 random(3);
  const std::string plain = random_bytes(random, 200, 5);
  for (const Codec codec : all_codecs) {
    if (codec == Codec::snappy) continue;  // Hadoop's form has no checksum.
    const Buffer packed = compress(codec, plain);
    for (std::size_t at = 0; at < packed.size(); ++at) {
      std::string damaged(packed.view());
      damaged[at] ^= static_cast<char>(1 << random() % 7);
      try {
        EXPECT_EQ(decompress(codec, trickle(damaged, 64))->read_all().view(), plain) << static_cast<int>(codec);
      } catch (const Error& error) {
        EXPECT_EQ(error.fault, Fault::bad_file);
      }
    }
  }
}

TEST(Encodings, JoinedBlocksReadBackAtAnyChunkSize) {
  std::string block;
  for (int row = 0; row < 9000; ++row) block += std::to_string(row) + ",日本\n";
  for (const std::string encoding : {"GBK", "UTF-16", "UTF-32", "UTF-16LE", "ISO-2022-JP", "utf-8-sig"}) {
    std::string encoded(encode_text(block, encoding, true)->view());
    encoded += encode_text(block, encoding, false)->view();
    for (const std::size_t step : {1, 4099}) {
      EXPECT_TRUE(drain(*decode_text(trickle(encoded, step), encoding), step) == block + block) << encoding;
    }
  }
}

TEST(Encodings, ALackingCharacterIsReportedByOffset) {
  EXPECT_EQ(encode_text("café €", "ISO-8859-1", true).error(), 6U);
  EXPECT_EQ(encode_text("ab\U000E0067", "GBK", true).error(), 2U);
  EXPECT_THROW(check_encoding("ASCII//TRANSLIT"), Error);
}

}  // namespace
}  // namespace landfall
