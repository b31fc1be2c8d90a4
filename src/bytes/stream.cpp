#include "bytes/stream.h"

#include <algorithm>

namespace landfall {

std::size_t Input::fill(std::span<char> into) {
  std::size_t done = 0;
  while (done < into.size()) {
    const std::size_t count = read(into.subspan(done));
    if (count == 0) break;
    done += count;
  }
  return done;
}

Buffer Input::read_all() {
  Buffer bytes;
  for (std::size_t done = 0; done == bytes.size();) {
    bytes.resize(std::max<std::size_t>(2 * done, 16 << 10));
    done += fill(bytes.span().subspan(done));
    if (done < bytes.size()) {
      bytes.resize(done);
      break;
    }
  }
  return bytes;
}

std::uint64_t pump(Input& from, Output& to) {
  Buffer block;
  block.resize(256 << 10);
  std::uint64_t total = 0;
  while (const std::size_t count = from.read(block.span())) {
    to.write({block.data(), count});
    total += count;
  }
  return total;
}

}  // namespace landfall
