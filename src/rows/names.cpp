#include "rows/names.h"

#include <fmt/format.h>
#include <unicode/uchar.h>
#include <unicode/unorm2.h>
#include <unicode/utf8.h>

#include <algorithm>
#include <limits>
#include <unordered_map>
#include <unordered_set>

#include "base/text.h"

namespace landfall {
namespace {

using Letters = std::vector<UChar32>;

/// macOS writes an accent apart from its letter, where others write the two as one.
Letters composed_letters(std::string_view text) {
  UErrorCode status = U_ZERO_ERROR;
  Letters letters;
  for (std::size_t at = 0; at < text.size();) {
    UChar32 letter = 0;
    // NOLINTNEXTLINE(bugprone-inc-dec-in-conditions): inside ICU's macro.
    U8_NEXT_OR_FFFD(text.data(), at, text.size(), letter);
    const bool may_join = letter >= 0x300 && !letters.empty();
    const UChar32 joined = may_join ? unorm2_composePair(unorm2_getNFCInstance(&status), letters.back(), letter) : -1;
    if (joined >= 0) {
      letters.back() = joined;
    } else {
      letters.push_back(letter);
    }
  }
  return letters;
}

void append_letter(std::string& text, UChar32 letter) {
  char bytes[U8_MAX_LENGTH];
  std::size_t size = 0;
  U8_APPEND_UNSAFE(bytes, size, letter);
  text.append(bytes, size);
}

bool is_blank(UChar32 letter) { return u_isUWhiteSpace(letter) || letter == 0xFEFF || letter == 0x200B; }

bool is_word_part(UChar32 letter) { return (U_GET_GC_MASK(letter) & (U_GC_L_MASK | U_GC_M_MASK | U_GC_N_MASK)) != 0; }

/// The "I" of "orderId" and the "S" of "HTTPStatus", but not the "D" of "IDs".
bool starts_word(const Letters& letters, std::size_t at) {
  if (at == 0 || !u_isupper(letters[at])) return false;
  if (u_islower(letters[at - 1])) return true;
  const auto is_lower = [&](std::size_t index) { return index < letters.size() && u_islower(letters[index]); };
  return is_word_part(letters[at - 1]) && is_lower(at + 1) && (letters[at + 1] != 's' || is_lower(at + 2));
}

std::string shortened(std::string_view name, std::size_t most_bytes) {
  std::size_t size = std::min(name.size(), most_bytes);
  while (size > 0 && size < name.size() && U8_IS_TRAIL(name[size])) --size;
  return std::string(name.substr(0, size));
}

/// Serves first those who want the name that they have, so that numbering never takes it from them.
std::vector<std::string> share_out(std::span<const std::string> names, std::span<const std::string> wanted,
                                   std::span<const std::string> taken, std::size_t most_bytes) {
  std::unordered_set<std::string> used(taken.begin(), taken.end());
  std::vector<std::string> given(names.size());
  for (const bool unchanged_only : {true, false}) {
    for (std::size_t index = 0; index < names.size(); ++index) {
      if (!given[index].empty() || (unchanged_only && wanted[index] != names[index])) continue;
      if (wanted[index].size() <= most_bytes && used.insert(wanted[index]).second) given[index] = wanted[index];
    }
  }
  std::unordered_map<std::string, std::size_t> tries;
  for (std::size_t index = 0; index < names.size(); ++index) {
    if (!given[index].empty()) continue;
    std::size_t& number = tries[shortened(wanted[index], most_bytes)];
    do {
      const std::string suffix = ++number == 1 ? "" : fmt::format("_{}", number);
      given[index] = shortened(wanted[index], most_bytes - suffix.size()) + suffix;
    } while (!used.insert(given[index]).second);
  }
  return given;
}

std::string name_by_position(std::size_t index) { return fmt::format("column_{}", index + 1); }

}  // namespace

std::string fold_name(std::string_view name) {
  const Letters letters = composed_letters(name);
  std::span<const UChar32> inner = letters;
  while (!inner.empty() && is_blank(inner.front())) inner = inner.subspan(1);
  while (!inner.empty() && is_blank(inner.back())) inner = inner.first(inner.size() - 1);
  std::string folded;
  // Keys are stored as text, which in PostgreSQL cannot hold NUL.
  for (const UChar32 letter : inner) append_letter(folded, letter == 0 ? 0xFFFD : u_foldCase(letter, 0));
  return folded;
}

std::string snake_case(std::string_view name) {
  const Letters letters = composed_letters(name);
  std::string snake;
  bool gap = false;
  for (std::size_t at = 0; at < letters.size(); ++at) {
    const UChar32 letter = letters[at];
    if (letter != '_' && !is_word_part(letter)) {
      gap = true;
      continue;
    }
    if ((gap || starts_word(letters, at)) && letter != '_' && !snake.empty() && snake.back() != '_') snake += '_';
    gap = false;
    append_letter(snake, u_tolower(letter));
  }
  return snake;
}

std::vector<std::string> table_column_names(std::span<const std::string> source_names,
                                            std::span<const std::string> taken, std::size_t most_bytes) {
  std::vector<std::string> wanted;
  for (const std::string& name : source_names) {
    std::string snake = snake_case(name);
    wanted.push_back(snake.empty() ? name_by_position(wanted.size()) : std::move(snake));
  }
  // DuckDB tells no case apart, so a user's "Total" takes "total" too.
  std::vector<std::string> lowered;
  for (const std::string& name : taken) lowered.push_back(ascii_lower(name));
  return share_out(source_names, wanted, lowered, most_bytes);
}

std::vector<std::string> distinct_names(std::span<const std::string> names) {
  std::vector<std::string> wanted;
  for (const std::string& name : names) wanted.push_back(name.empty() ? name_by_position(wanted.size()) : name);
  return share_out(names, wanted, {}, std::numeric_limits<std::size_t>::max());
}

}  // namespace landfall
