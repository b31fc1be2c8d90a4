#include "format/json/scanner.h"

#include <algorithm>
#include <bit>

#include "format/json/byte_masks.h"
#include "format/json/chunk.h"

namespace landfall::json {

constexpr std::size_t block_bytes = 64;

std::size_t pass_lines(std::string_view text, std::size_t& most) {
  std::size_t end = 0;
  for (std::size_t at = 0; most > 0 && (at = text.find('\n', end)) != std::string_view::npos; --most) end = at + 1;
  return end;
}

std::size_t count_lines(std::string_view text) {
  std::size_t lines = 0;
  for (std::size_t at = 0; at < text.size(); at += block_bytes) {
    lines += std::popcount(find_bytes<block_bytes, '\n'>(text.data() + at) & low_bits(text.size() - at));
  }
  return lines;
}

std::uint64_t BracketScanner::bytes_in_strings(const char* block, std::size_t size) {
  std::uint64_t escaped = escaped_ ? 1 : 0;
  std::uint64_t backslashes = find_bytes<block_bytes, '\\'>(block) & low_bits(size) & ~escaped;
  escaped_ = false;
  while (backslashes != 0) {
    const std::size_t at = std::countr_zero(backslashes);
    escaped_ = at == size - 1;
    escaped |= 2ULL << at;
    backslashes &= ~(3ULL << at);
  }
  // Each bit becomes the parity of the quotes up to it.
  std::uint64_t inside = find_bytes<block_bytes, '"'>(block) & low_bits(size) & ~escaped;
#pragma GCC unroll 6
  for (unsigned shift = 1; shift < block_bytes; shift *= 2) inside ^= inside << shift;
  if (in_string_) inside = ~inside;
  in_string_ = (inside >> 63) != 0;
  return inside;
}

void BracketScanner::scan(std::string_view text) {
  while (scanned < text.size() && !stopped()) {
    const char* block = text.data() + scanned;
    const std::size_t size = std::min(block_bytes, text.size() - scanned);
    std::uint64_t brackets = find_bytes<block_bytes, '{', '}', '[', ']'>(block) & low_bits(size);
    for (brackets &= ~bytes_in_strings(block, size); brackets != 0 && !stopped(); brackets &= brackets - 1) {
      const std::size_t at = scanned + std::countr_zero(brackets);
      if (is_opener(text[at])) {
        ++depth_;
      } else if (depth_ == 0) {
        enclosure_ended = true;
        last_end = at;
      } else if (--depth_ == 0) {
        --values_left_;
        last_end = at + 1;
      }
    }
    scanned += size;
  }
}

}  // namespace landfall::json
