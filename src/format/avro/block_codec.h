#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string_view>

#include "bytes/buffer.h"
#include "bytes/stream.h"

namespace landfall {

enum class AvroCodec { null, deflate, snappy, zstandard, bzip2, xz };

/// The most that is held of a block that cannot be streamed, or that looked too small to need it.
constexpr std::size_t most_held_block_bytes = std::size_t{256} << 20;

/// By the name in a file's header. Throws for an unknown one.
AvroCodec avro_codec(std::string_view name);

/// A block's rows, from its stored bytes.
Buffer expand_block(AvroCodec codec, Buffer stored);

/// The same, a little at a time where the codec allows it.
std::unique_ptr<Input> stream_block(AvroCodec codec, std::unique_ptr<Input> stored);

}  // namespace landfall
