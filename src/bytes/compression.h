#pragma once

#include <memory>
#include <string_view>

#include "bytes/buffer.h"
#include "bytes/stream.h"

namespace landfall {

/// `snappy` writes Hadoop's block form, which Spark and Hive expect of a .snappy file, and `snappy_framed` the framing
/// format of a .sz file. Either reads both.
enum class Codec { none, gzip, bzip2, zstd, xz, lz4, snappy, snappy_framed };

/// By the word that `compression` takes; none for any other word.
Codec codec_named(std::string_view word);
/// By a name's last ending, in any letter case.
Codec codec_of_file(std::string_view name);
/// By a file's first ten bytes. Hadoop's form of snappy has no signature.
Codec codec_of_bytes(std::string_view head);

/// Reads every member or frame. A cut or damaged stream throws Fault::bad_file.
std::unique_ptr<Input> decompress(Codec codec, std::unique_ptr<Input> compressed);

/// One whole member or frame. Members may be compressed on any thread, and joined end to end they make a valid file.
Buffer compress(Codec codec, std::string_view bytes);

}  // namespace landfall
