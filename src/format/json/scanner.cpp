#include "format/json/scanner.h"

#include <algorithm>
#include <bit>

#include "format/json/byte_masks.h"
#include "format/json/chunk.h"

namespace landfall::json {

constexpr std::size_t block_bytes = 64;

std::size_t count_lines(std::string_view text) {
  // Each lane counts in a byte of its own, and is emptied before that can overflow.
  constexpr std::size_t most_bytes_at_once = 240 * vector_bytes;
  std::size_t lines = 0;
  while (text.size() >= vector_bytes) {
    const std::size_t size = std::min(text.size() - text.size() % vector_bytes, most_bytes_at_once);
    auto counts = hn::Zero(Bytes());
#pragma GCC unroll 4
    for (std::size_t at = 0; at < size; at += vector_bytes) {
      counts = hn::Sub(counts, hn::VecFromMask(Bytes(), hn::Eq(load_bytes(&text[at]), hn::Set(Bytes(), '\n'))));
    }
    lines += hn::ReduceSum(hn::Repartition<std::uint64_t, Bytes>(), hn::SumsOf8(counts));
    text.remove_prefix(size);
  }
  return lines + std::ranges::count(text, '\n');
}

std::size_t pass_lines(std::string_view text, std::size_t& most) {
  if (const std::size_t lines = count_lines(text); lines <= most) {
    most -= lines;
    return lines == 0 ? 0 : text.rfind('\n') + 1;
  }
  std::size_t end = 0;
  for (; most > 0; --most) end = text.find('\n', end) + 1;
  return end;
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
