#include "format/xlsx/number_format.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "base/text.h"
#include "rows/spell.h"

namespace landfall::xlsx {
namespace {

using Kind = NumberFormat::Kind;

constexpr int excel_digits = 15;
constexpr std::int64_t milliseconds_a_day = 86'400'000;

bool is_digits(std::string_view text) { return !text.empty() && text.find_first_not_of("0123456789") == text.npos; }

/// A format's first section, taken apart.
struct Section {
  std::string symbols;  ///< In lower case, without literal text, colours and locales.
  std::string shown;    ///< Symbols and literal text.
  bool elapsed = false;
};

Section first_section(std::string_view code) {
  Section section;
  for (std::size_t at = 0; at < code.size() && code[at] != ';'; ++at) {
    const char c = code[at];
    if (c == '"' || c == '[') {
      const std::size_t end = std::min(code.find(c == '"' ? '"' : ']', at + 1), code.size());
      const std::string_view inside = code.substr(at + 1, end - at - 1);
      if (c == '"') section.shown += inside;
      if (c == '[' && !inside.empty() && inside.find_first_not_of("hmsHMS") == inside.npos) section.elapsed = true;
      at = end;
    } else if (c == '\\' || c == '_' || c == '*') {
      if (++at < code.size() && c == '\\') section.shown += code[at];
    } else {
      section.symbols += c;
      section.shown += c;
    }
  }
  section.symbols = ascii_lower(section.symbols);
  return section;
}

/// Excel stores 1.1 as 1.1000000000000001, and shows at most 15 digits of anything.
std::string shown_number(double value) {
  constexpr int most_zeros = 20;
  std::string digits = fmt::format("{:.{}e}", std::abs(value), excel_digits - 1);
  const int exponent = std::stoi(digits.substr(digits.find('e') + 1));
  if (std::abs(exponent) > most_zeros) return fmt::format("{:.{}g}", value, excel_digits);
  digits.erase(1, 1).resize(excel_digits);
  digits.resize(digits.find_last_not_of('0') + 1);
  const int whole = exponent + 1;
  if (whole <= 0) {
    digits.insert(0, "0." + std::string(-whole, '0'));
  } else if (std::cmp_less(whole, digits.size())) {
    digits.insert(whole, ".");
  } else {
    digits.resize(whole, '0');
  }
  return value < 0 ? "-" + digits : digits;
}

/// Whole numbers count at any length: Excel would not have written more digits than it keeps, so another program did.
bool is_as_shown(std::string_view text) {
  if (text.starts_with('-')) text.remove_prefix(1);
  const std::size_t point = text.find('.');
  const std::string_view whole = text.substr(0, point);
  if (!is_digits(whole) || (whole.size() > 1 && whole[0] == '0')) return false;
  return point == text.npos ||
         (text.size() <= excel_digits + 1 && is_digits(text.substr(point + 1)) && text.back() != '0');
}

std::string padded(std::string_view digits, std::string padding) {
  for (auto place = padding.rbegin(); place != padding.rend() && !digits.empty(); ++place) {
    if (*place != '0') continue;
    *place = digits.back();
    digits.remove_suffix(1);
  }
  return std::string(digits) + padding;
}

std::string spell_duration(std::int64_t milliseconds) {
  std::array<char, spelling_room> room;
  const std::int64_t size = std::abs(milliseconds);
  char* end = spell_time(room.data(), size / 1000 % 3600, size % 1000 * 1'000'000);
  return fmt::format("{}{:02}{}", milliseconds < 0 ? "-" : "", size / 3'600'000,
                     std::string_view(room.data() + 2, end));
}

/// Nothing for a day that Excel cannot show, or that never was.
std::optional<std::string> spell_moment(std::int64_t milliseconds, bool with_time, bool counts_from_1904) {
  constexpr std::int64_t day_zero_1900 = -25569;  // 1899-12-30, in days since 1970.
  constexpr std::int64_t day_zero_1904 = -24107;
  constexpr std::int64_t last_day = 2932896;   // 9999-12-31
  constexpr std::int64_t false_leap_day = 60;  // Excel takes 1900 for a leap year.
  const std::int64_t serial = milliseconds / milliseconds_a_day;
  const std::int64_t time = milliseconds % milliseconds_a_day;
  if (milliseconds < 0 || (!counts_from_1904 && (serial == 0 || serial == false_leap_day))) return std::nullopt;
  const std::int64_t day = serial + (counts_from_1904 ? day_zero_1904 : day_zero_1900 + (serial < false_leap_day));
  if (day > last_day) return std::nullopt;
  std::array<char, spelling_room> room;
  return std::string(room.data(), with_time || time != 0 ? spell_timestamp(room.data(), day * 86400 + time / 1000,
                                                                           time % 1000 * 1'000'000, false)
                                                         : spell_date(room.data(), day));
}

}  // namespace

NumberFormat NumberFormat::built_in(std::uint64_t id) {
  const auto within = [&](std::uint64_t first, std::uint64_t last) { return id >= first && id <= last; };
  if (id == 22 || id == 77) return {Kind::timestamp};
  if (id == 46 || id == 79) return {Kind::duration};
  // From 27 on they are East Asian and Thai, and a few are dates in one language and times in another.
  if (within(18, 21) || within(45, 47) || within(32, 33) || within(75, 80)) return {Kind::time};
  if (within(14, 17) || within(27, 36) || within(50, 58) || within(71, 81)) return {Kind::date};
  return {.is_text = id == 49};
}

NumberFormat NumberFormat::of_code(std::string_view code) {
  Section section = first_section(code);
  const auto has = [&](std::string_view any) { return section.symbols.find_first_of(any) != std::string::npos; };
  if (section.elapsed) return {Kind::duration};
  // Beside digits, letters are a unit that was left without quotes. Only seconds have digits of their own.
  const bool has_digits = has("#0?") && !section.symbols.contains("s.0") && !section.symbols.contains("s,0");
  if (has("hs") && !has_digits) return {has("yd") ? Kind::timestamp : Kind::time};
  if (has("ymd") && !has_digits) return {Kind::date};
  const bool pads = std::ranges::count(section.symbols, '0') > 1 && !has(".") &&
                    section.shown.find_first_not_of("0-./ ") == std::string::npos;
  return pads ? NumberFormat{.kind = Kind::padded, .padding = std::string(trim(section.shown))}
              : NumberFormat{.is_text = section.symbols == "@"};
}

std::optional<CellKind> spell_number(std::string& text, const NumberFormat& format, bool counts_from_1904) {
  if (format.kind == Kind::number && is_as_shown(text)) return CellKind::literal;
  double value = 0;
  const std::string_view stored = trim(text);
  const auto [end, failure] = std::from_chars(stored.begin(), stored.end(), value);
  if (failure != std::errc() || end != stored.end() || !std::isfinite(value)) return std::nullopt;

  constexpr double most_days = 1e7;
  if (format.kind >= Kind::date && std::abs(value) < most_days) {
    const std::int64_t milliseconds = std::llround(value * milliseconds_a_day);
    const bool before_day_one = milliseconds > 0 && milliseconds < milliseconds_a_day && !counts_from_1904;
    const bool is_time = format.kind == Kind::time && milliseconds < milliseconds_a_day;
    if (format.kind == Kind::duration || is_time || before_day_one) {
      text = spell_duration(milliseconds);
      return CellKind::string;
    }
    if (auto moment = spell_moment(milliseconds, format.kind != Kind::date, counts_from_1904)) {
      text = *std::move(moment);
      return CellKind::literal;
    }
  }
  if (!is_as_shown(text)) text = shown_number(value);
  if (format.kind != Kind::padded || !is_digits(text)) return CellKind::literal;
  text = padded(text, format.padding);
  return CellKind::string;
}

}  // namespace landfall::xlsx
