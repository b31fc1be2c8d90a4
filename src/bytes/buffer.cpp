#include "bytes/buffer.h"

#include <algorithm>

namespace landfall {

void Buffer::grow(std::size_t capacity) {
  capacity = std::max(capacity, 2 * capacity_);
  auto larger = std::make_unique_for_overwrite<char[]>(capacity + padding);
  if (size_ != 0) std::memcpy(larger.get(), data_.get(), size_);
  data_ = std::move(larger);
  capacity_ = capacity;
}

}  // namespace landfall
