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

std::size_t LendingInput::read(std::span<char> into) {
  const std::string_view bytes = borrow(into);
  return bytes.begin() == into.data() ? bytes.size() : bytes.copy(into.data(), into.size());
}

std::uint64_t pump(Input& from, Output& to) {
  Buffer block;
  block.resize(256 << 10);
  std::uint64_t total = 0;
  for (std::string_view bytes; !(bytes = from.borrow(block.span())).empty(); total += bytes.size()) to.write(bytes);
  return total;
}

}  // namespace landfall
