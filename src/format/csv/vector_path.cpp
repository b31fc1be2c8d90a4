// Highway compiles this file once for each kind of CPU, by including it again.
#include "format/csv/vector_path.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

// These would cost compile time and gain nothing over their neighbours.
#define HWY_DISABLED_TARGETS (HWY_SSSE3 | HWY_AVX3_DL | HWY_AVX3_ZEN4 | HWY_AVX3_SPR | HWY_AVX10_2 | HWY_ALL_SVE)
#define HWY_TARGET_INCLUDE "format/csv/vector_path.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace landfall::csv::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

/// One bit for each byte of a block, lowest first.
using Bits = std::uint64_t;
constexpr std::size_t block_bytes = 64;
using ByteTag = hn::CappedTag<std::uint8_t, block_bytes>;
using Bytes = hn::Vec<ByteTag>;

struct Marks {
  Bits ends;    ///< The delimiter or line end after each field; of a CRLF, the CR.
  Bits quoted;  ///< The ends of quoted fields.
  Bits syntax;  ///< Bytes that are no part of a value.
};

HWY_INLINE Bytes repeated(char byte) { return hn::Set(ByteTag(), static_cast<std::uint8_t>(byte)); }

template <class Test>
HWY_INLINE Bits bits_where(const char* block, const Test& test) {
  const ByteTag tag;
  Bits bits = 0;
  HWY_UNROLL(4)
  for (std::size_t at = 0; at < block_bytes; at += hn::Lanes(tag)) {
    bits |= hn::BitsFromMask(tag, test(hn::LoadU(tag, reinterpret_cast<const std::uint8_t*>(block) + at))) << at;
  }
  return bits;
}

HWY_INLINE Bits bits_equal(const char* block, Bytes wanted) {
  return bits_where(block, [&](Bytes bytes) HWY_ATTR { return hn::Eq(bytes, wanted); });
}

HWY_INLINE Bits first_bits(std::size_t count) { return count >= block_bytes ? ~Bits{0} : (Bits{1} << count) - 1; }

/// Each bit becomes the parity of itself and all lower ones.
HWY_INLINE Bits running_parity(Bits bits) {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_SSE4
  const hn::Full128<Bits> tag;
  return hn::GetLane(hn::CLMulLower(hn::Set(tag, bits), hn::Set(tag, ~Bits{0})));
#else
  for (unsigned shift = 1; shift < block_bytes; shift *= 2) bits ^= bits << shift;
  return bits;
#endif
}

/// The bytes that follow those in `bits`. `carry` passes from one block to the next.
HWY_INLINE Bits following(Bits bits, Bits& carry) {
  const Bits result = bits << 1 | carry;
  carry = bits >> 63;
  return result;
}

/// Adds across blocks. A bit added into a run of ones comes out at the first byte after that run.
HWY_INLINE Bits add(Bits a, Bits b, Bits& carry) {
  const auto sum = static_cast<unsigned __int128>(a) + b + carry;
  carry = static_cast<Bits>(sum >> 64);
  return static_cast<Bits>(sum);
}

/// Cuts an outline of all `text` back to its last row end.
void drop_partial_row(std::string_view text, const Dialect& dialect, const Marks* marks, Outline& outline) {
  for (std::size_t block = (text.size() + block_bytes - 1) / block_bytes; block-- > 0;) {
    for (Bits ends = marks[block].ends; ends != 0; ends ^= std::bit_floor(ends)) {
      const std::size_t at = block * block_bytes + std::bit_width(ends) - 1;
      if (text[at] != dialect.delimiter[0]) {
        outline.size = at + (text.substr(at).starts_with("\r\n") ? 2 : 1);
        outline.lines -= dialect.count_lines(text.substr(outline.size));
        return;
      }
      --outline.fields;
    }
  }
}

template <bool has_returns>
bool mark_all(std::string_view text, const Dialect& dialect, Buffer& storage, Outline& result) {
  storage.resize((text.size() / block_bytes + 1) * sizeof(Marks));
  auto* const marks = reinterpret_cast<Marks*>(storage.data());
  const Bytes delimiter = repeated(dialect.delimiter[0]);
  const Bytes quote = repeated(dialect.quote.value_or(0));
  const Bits quoting = dialect.quote ? ~Bits{0} : 0;
  const auto is_space = [](Bytes bytes)
                            HWY_ATTR { return hn::Or(hn::Eq(bytes, repeated(' ')), hn::Eq(bytes, repeated('\t'))); };

  Outline outline;
  Bits in_quotes = 0, return_carry = 0, closing_carry = 0, boundary_carry = 1, blank_carry = 1;
  Bits irregular = 0, blank = 0, bare_returns = 0;
  std::size_t crlf_rows = 0;
  const auto mark = [&](std::size_t at, Bits valid) HWY_ATTR __attribute__((always_inline)) {
    const char* block = text.data() + at;
    const Bits delimiters = bits_equal(block, delimiter) & valid;
    const Bits quotes = bits_equal(block, quote) & quoting & valid;
    const Bits feeds = bits_equal(block, repeated('\n')) & valid;
    const Bits returns = has_returns ? bits_equal(block, repeated('\r')) & valid : 0;
    const Bits crlf_feeds = feeds & following(returns, return_carry);
    const Bits line_ends = (feeds | returns) ^ crlf_feeds;

    const Bits inside = running_parity(quotes) ^ in_quotes;
    in_quotes = 0 - (inside >> 63);
    const Bits boundaries = (delimiters | feeds | returns) & ~inside;
    const Bits ends = boundaries & ~crlf_feeds;
    const Bits row_ends = line_ends & ~inside;
    const Bits opening = quotes & inside;
    const Bits closing = quotes ^ opening;
    const Bits starts = following(boundaries, boundary_carry);
    const Bits closed = following(closing, closing_carry) & valid;
    irregular |= (opening & ~(starts | closed)) | (closed & ~(boundaries | quotes));
    marks[at / block_bytes] = {ends, ends & closed, boundaries | closing | (opening & starts)};

    blank |= add(delimiters | crlf_feeds | bits_where(block, is_space), row_ends << 1, blank_carry) & row_ends;
    blank_carry |= row_ends >> 63;
    bare_returns |= returns & ~inside;
    crlf_rows += std::popcount(boundaries ^ ends);
    outline.lines += std::popcount(line_ends);
    outline.rows += std::popcount(row_ends);
    outline.fields += std::popcount(ends);
  };
  const std::size_t whole = text.size() - text.size() % block_bytes;
  for (std::size_t at = 0; at < whole; at += block_bytes) mark(at, ~Bits{0});
  mark(whole, first_bits(text.size() - whole));

  if (irregular != 0 || (dialect.row_delimiter == "\n" && bare_returns != 0)) return false;
  if (dialect.row_delimiter == "\r\n" && crlf_rows != outline.rows) return false;
  result = {};
  if (outline.rows == 0) return true;
  result = outline;
  result.has_blank_row = blank != 0;
  drop_partial_row(text, dialect, marks, result);
  return true;
}

bool mark_fields(std::string_view text, const Dialect& dialect, Buffer& storage, Outline& result) {
  return (text.contains('\r') ? mark_all<true> : mark_all<false>)(text, dialect, storage, result);
}

/// The field ends in a stretch of text that is small enough for all of this to stay in the nearest cache.
struct Strip {
  static constexpr std::size_t bytes = 4096;

  /// Offsets times two, plus one for a quoted field. The first is the last of the strip before.
  std::array<std::uint32_t, 1 + bytes + block_bytes> ends;
  std::size_t count = 0;
  /// The fields that are not plain.
  std::array<std::uint16_t, bytes> special;
  std::size_t special_count = 0;
};

/// Writes more than it must, in fixed steps, since a loop of varying length would mispredict in every block.
HWY_INLINE void list_ends(std::uint32_t* out, std::uint32_t offset, Bits ends, Bits quoted) {
  do {
    HWY_UNROLL(8)
    for (int step = 0; step < 8; ++step) {
      const unsigned at = std::countr_zero(ends);
      *out++ = (offset + at) * 2 + static_cast<std::uint32_t>(quoted >> (at % block_bytes) & 1);
      ends &= ends - 1;
    }
  } while (ends != 0);
}

HWY_INLINE std::uint32_t flags_of(CellKind kind) {
  return std::bit_cast<std::array<std::uint32_t, 2>>(Cell{0, 0, kind, 1})[1];
}

HWY_INLINE void store_cells(const Strip& strip, Cell* cells) {
  static_assert(std::endian::native == std::endian::little, "A cell's size must be the low bits of its second word.");
  const hn::CappedTag<std::uint32_t, 16> tag;
  const auto one = hn::Set(tag, 1);
  const auto null = hn::Set(tag, flags_of(CellKind::null));
  const auto untyped = hn::Set(tag, flags_of(CellKind::untyped));
  const std::size_t count = strip.count;
  for (std::size_t index = 0; index < count; index += hn::Lanes(tag)) {
    const auto start = hn::Add(hn::ShiftRight<1>(hn::LoadU(tag, &strip.ends[index])), one);
    const auto marked_end = hn::LoadU(tag, &strip.ends[index + 1]);
    const auto quotes = hn::And(marked_end, one);
    const auto offset = hn::And(start, hn::Set(tag, 0x7fffffff));
    const auto spelled = hn::Sub(hn::ShiftRight<1>(marked_end), offset);
    const auto flags = hn::IfThenElse(hn::Eq(spelled, hn::Zero(tag)), null, untyped);
    hn::StoreInterleaved2(hn::Add(offset, quotes), hn::Or(hn::Sub(spelled, hn::Add(quotes, quotes)), flags), tag,
                          reinterpret_cast<std::uint32_t*>(cells + index));
  }
}

/// Gives a quoted cell that holds doubled quotes a copy without them.
void undouble(Cell& cell, const char* text, char quote, char*& spare) {
  const char* from = text + cell.offset;
  const char* const end = from + cell.size;
  const auto* found = static_cast<const char*>(std::memchr(from, quote, cell.size));
  if (found == nullptr) return;
  char* const copy = spare;
  for (; found != nullptr; found = static_cast<const char*>(std::memchr(from, quote, end - from))) {
    spare = std::copy(from, found + 1, spare);
    from = found + 2;
  }
  spare = std::copy(from, end, spare);
  cell.offset = static_cast<std::uint32_t>(copy - text);
  cell.size = static_cast<std::uint32_t>(spare - copy);
}

bool cut_cells(const char* text, const Outline& outline, const Buffer& storage, const Dialect& dialect,
               std::size_t fields_per_row, char* spare, Cell* cells) {
  const auto* const marks = reinterpret_cast<const Marks*>(storage.data());
  const char delimiter = dialect.delimiter[0];
  const char quote = dialect.quote.value_or('"');
  const Bytes quotes = repeated(quote);
  const auto is_special = [&](Bytes bytes) HWY_ATTR {
    const auto is = [&](char byte) HWY_ATTR { return hn::Eq(bytes, repeated(byte)); };
    const auto control = hn::Eq(hn::Min(bytes, repeated('\x1f')), bytes);
    return hn::Or(hn::Or(control, hn::Eq(bytes, quotes)), hn::Or(hn::Or(is(','), is('"')), is('\\')));
  };

  Strip strip;
  strip.ends[0] = ~std::uint32_t{0};  // One before the text.
  Bits special_carry = 0;
  std::size_t row_start = fields_per_row;  // Of the next row, counted from the strip's first cell.
  for (std::size_t from = 0; from < outline.size; from += Strip::bytes) {
    const std::size_t to = std::min(from + Strip::bytes, outline.size);
    std::size_t count = 0;
    strip.special_count = 0;
    for (std::size_t at = from; at < to; at += block_bytes) {
      const Marks mark = marks[at / block_bytes];
      const Bits ends = mark.ends & first_bits(to - at);
      const Bits in_values = bits_where(text + at, is_special) & ~mark.syntax;
      for (Bits special = add(~ends, in_values, special_carry) & ends; special != 0; special &= special - 1) {
        strip.special[strip.special_count++] = count + std::popcount(ends & (special - 1) & ~special);
      }
      list_ends(&strip.ends[1 + count], at, ends, mark.quoted);
      count += std::popcount(ends);
    }
    strip.count = count;
    store_cells(strip, cells);

    for (; row_start < count; row_start += fields_per_row) {
      const char* before = text + strip.ends[row_start] / 2;
      if (before[0] == delimiter) return false;
      if (before[0] != '\r' || before[1] != '\n') continue;
      Cell& first = cells[row_start];
      const bool is_null = first.size == 1 && strip.ends[row_start + 1] % 2 == 0;
      first = Cell{first.offset + 1, first.size - 1U, is_null ? CellKind::null : CellKind::untyped, 1};
    }
    for (std::size_t index = 0; index < strip.special_count; ++index) {
      const std::size_t field = strip.special[index];
      cells[field].plain = 0;
      if (strip.ends[field + 1] % 2 != 0) undouble(cells[field], text, quote, spare);
    }
    strip.ends[0] = strip.ends[count];
    row_start -= count;
    cells += count;
  }
  return true;
}

std::size_t count_adjoining(const Cell* cells, std::size_t count) {
  const hn::CappedTag<std::uint32_t, 16> tag;
  const auto null = hn::Set(tag, flags_of(CellKind::null));
  const auto one = hn::Set(tag, 1);
  const auto* words = reinterpret_cast<const std::uint32_t*>(cells);
  std::size_t index = 0;
  for (; index + hn::Lanes(tag) < count; index += hn::Lanes(tag)) {
    hn::Vec<decltype(tag)> offset, rest, next_offset, next_rest;
    hn::LoadInterleaved2(tag, words + 2 * index, offset, rest);
    hn::LoadInterleaved2(tag, words + 2 * index + 2, next_offset, next_rest);
    const auto size = hn::And(rest, hn::Set(tag, (1U << 28) - 1));
    const auto is_value = hn::AndNot(hn::Eq(size, hn::Zero(tag)), hn::Gt(hn::Xor(rest, size), null));
    const auto unfit = hn::Not(hn::Or(is_value, hn::Eq(rest, null)));
    const auto stop = hn::FindFirstTrue(tag, hn::Or(unfit, hn::Ne(hn::Add(hn::Add(offset, size), one), next_offset)));
    if (stop >= 0) return index + stop + (hn::BitsFromMask(tag, unfit) >> stop & 1 ? 0 : 1);
  }
  return index;
}

std::size_t count_byte(std::string_view text, char byte) {
  const Bytes wanted = repeated(byte);
  std::size_t count = 0;
  std::size_t at = 0;
  for (; at + block_bytes <= text.size(); at += block_bytes) count += std::popcount(bits_equal(&text[at], wanted));
  return count + std::popcount(bits_equal(text.data() + at, wanted) & first_bits(text.size() - at));
}

}  // namespace
}  // namespace landfall::csv::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace landfall::csv {

HWY_EXPORT(mark_fields);
HWY_EXPORT(cut_cells);
HWY_EXPORT(count_adjoining);
HWY_EXPORT(count_byte);

std::optional<Outline> mark_fields(std::string_view text, const Dialect& dialect, Buffer& marks) {
  const std::string& row_end = dialect.row_delimiter;
  const auto is_line_end = [](std::optional<char> byte) { return byte == '\n' || byte == '\r'; };
  const bool suits = dialect.delimiter.size() == 1 && !dialect.skips_spaces && !is_line_end(dialect.delimiter[0]) &&
                     !is_line_end(dialect.quote) && (row_end.empty() || row_end == "\n" || row_end == "\r\n");
  if (!suits || (dialect.escape && text.contains(*dialect.escape))) return std::nullopt;
  Outline outline;
  if (!HWY_DYNAMIC_DISPATCH(mark_fields)(text, dialect, marks, outline)) return std::nullopt;
  return outline;
}

bool cut_cells(const char* text, const Outline& outline, const Buffer& marks, const Dialect& dialect,
               std::size_t fields_per_row, char* spare, Buffer& cells) {
  if (outline.fields != outline.rows * fields_per_row) return false;
  constexpr std::size_t overshoot = 16;  // The most cells in one vector store.
  cells.resize((outline.fields + overshoot) * sizeof(Cell));
  return HWY_DYNAMIC_DISPATCH(cut_cells)(text, outline, marks, dialect, fields_per_row, spare,
                                         reinterpret_cast<Cell*>(cells.data()));
}

std::size_t count_adjoining(const Cell* cells, std::size_t count) {
  return HWY_DYNAMIC_DISPATCH(count_adjoining)(cells, count);
}

std::size_t count_byte(std::string_view text, char byte) { return HWY_DYNAMIC_DISPATCH(count_byte)(text, byte); }

}  // namespace landfall::csv
#endif
