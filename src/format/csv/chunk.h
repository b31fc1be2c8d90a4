#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>

#include "bytes/buffer.h"
#include "format/csv/vector_path.h"

namespace landfall::csv {

/// Whole rows of text, with the memory for reading them.
struct Chunk {
  Buffer bytes;  ///< Its capacity is at least twice its size, to leave room for values with their escapes undone.
  Buffer marks;
  Buffer cells;

  std::string_view text;  ///< Within `bytes`.
  std::uint64_t first_line = 1;
  std::optional<Outline> outline;  ///< With `marks`, if the text is regular.

  char* spare() { return bytes.data() + bytes.size(); }
};

/// An empty chunk whose memory is used again after it, and so is mapped already and likely to be in the cache.
std::shared_ptr<Chunk> recycled_chunk();

}  // namespace landfall::csv
