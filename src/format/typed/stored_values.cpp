#include "format/typed/stored_values.h"

#include <fmt/format.h>
#include <simdutf.h>

#include <span>

#include "base/error.h"
#include "base/text.h"
#include "format/byte_set.h"

namespace landfall {

void StoredValues::check_text() {
  block->reserve(0);
  const std::string_view text = block->view();
  const std::span cells(reinterpret_cast<Cell*>(fixed.data()), count());
  if (!simdutf::validate_ascii(text.data(), text.size())) {
    if (!simdutf::validate_utf8(text.data(), text.size())) return;
    // The whole may be valid while a character straddles two values.
    const auto splits = [&](std::size_t at) { return at < text.size() && (text[at] & 0xC0) == 0x80; };
    for (const Cell& cell : cells) {
      if (splits(cell.offset) || splits(cell.offset + cell.size)) return;
    }
  }
  is_text = true;

  const ByteSet<3> specials(",\"\\", ' ');
  const char* searched_from = text.begin();
  const char* special = specials.find(searched_from, text.end());
  for (Cell& cell : cells) {
    const char* const start = text.data() + cell.offset;
    if (special < start) special = specials.find(searched_from = start, text.end());
    cell.plain = start >= searched_from && special >= start + cell.size;
  }
}

void StoredValues::throw_too_large(std::size_t size) {
  throw Error(Fault::bad_file, "format.too_large",
              size > most_field_bytes
                  ? fmt::format("A value is larger than the limit of {}.", human_bytes(most_field_bytes))
                  : fmt::format("A few neighbouring values hold more than {} together.", human_bytes(most_block_bytes)),
              "Ask the sender to store such large values as files of their own.");
}

}  // namespace landfall
