#include "rows/number_text.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>

namespace landfall {
namespace {

constexpr std::string_view minus_sign = "\u2212";

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

bool skip(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

std::string_view take_digits(std::string_view& text) {
  std::size_t size = 0;
  while (size < text.size() && is_digit(text[size])) ++size;
  const std::string_view digits = text.substr(0, size);
  text.remove_prefix(size);
  return digits;
}

std::string_view group_separator(std::string_view text, char mark) {
  if (text.empty() || text.front() == mark || text.front() == 'e' || text.front() == 'E') return {};
  for (const std::string_view separator : {",", ".", " ", "'", "\u00A0", "\u202F", "\u2009", "\u2019"}) {
    if (text.starts_with(separator)) return separator;
  }
  return {};
}

std::optional<double> read_special(std::string_view text) {
  if (text.size() > 9) return std::nullopt;
  const double sign = skip(text, "-") ? -1 : 1;
  const std::string word = ascii_lower(text);
  if (word == "nan") return std::numeric_limits<double>::quiet_NaN();
  if (word == "inf" || word == "infinity") return sign * std::numeric_limits<double>::infinity();
  return std::nullopt;
}

/// Takes off the brackets or the trailing minus by which ledgers mark a negative amount.
bool skip_ledger_sign(std::string_view& text) {
  const bool in_brackets = text.starts_with('(') && text.ends_with(')');
  const std::size_t start = in_brackets ? 1 : 0;
  if ((!in_brackets && !text.ends_with('-')) || !is_digit(text[start])) return false;
  text = text.substr(start, text.size() - start - 1);
  return true;
}

class NumberParser {
 public:
  NumberParser(std::string_view text, char mark, bool lenient) : rest_(text), mark_(mark), lenient_(lenient) {}

  bool parse(Number& number) {
    number.negative = skip(rest_, "-");
    if (!number.negative && skip(rest_, minus_sign)) {
      number.negative = true;
      number.traits |= trait::respelled;
    } else if (!number.negative && lenient_ && skip(rest_, "+")) {
      number.traits |= trait::respelled;
    }
    const std::string_view first = take_digits(rest_);
    if (first.size() > 1 && first.front() == '0' && !lenient_) return false;
    if (first.empty() || (first.size() > 1 && first.front() == '0')) number.traits |= trait::respelled;
    add_digits(first, number);
    if (!parse_groups(first, number) || !parse_fraction(number)) return false;
    if (first.empty() && number.scale == 0) return false;
    number.power = zeros_ - number.scale;
    return rest_.empty() || parse_exponent(first.size(), number);
  }

 private:
  /// Zeros wait until a digit follows them.
  void add_digits(std::string_view digits, Number& number) {
    const auto put = [&](char digit) {
      if (number.count < std::ssize(number.digits)) number.digits[number.count] = digit;
      ++number.count;
    };
    for (const char digit : digits) {
      if (digit == '0') {
        zeros_ += number.count > 0 ? 1 : 0;
        continue;
      }
      for (; zeros_ > 0; --zeros_) put('0');
      put(digit);
    }
  }

  bool parse_groups(std::string_view first, Number& number) {
    const std::string_view separator = group_separator(rest_, mark_);
    if (separator.empty()) return true;
    if (first.empty() || first.size() > 3 || first.front() == '0') return false;
    int threes = 0;
    int twos = 0;
    while (skip(rest_, separator)) {
      const std::string_view group = take_digits(rest_);
      if (group.size() != 3 && (group.size() != 2 || threes > 0)) return false;
      ++(group.size() == 3 ? threes : twos);
      add_digits(group, number);
    }
    // India groups by twos before the last three.
    if (twos > 0 && (threes != 1 || separator != "," || first.size() > 2)) return false;
    number.traits |= trait::grouped | trait::respelled | (separator == "." ? trait::point_groups : trait::Set{0});
    if (!rest_.empty()) return rest_.front() == mark_;
    if (threes + twos == 1 && (separator == "." || separator == ",")) number.traits |= trait::two_numbers;
    const bool like_address = separator == "." && threes == 3;
    if (separator == " " || twos > 0 || like_address) number.traits |= trait::code_like;
    return true;
  }

  bool parse_fraction(Number& number) {
    if (!skip(rest_, {&mark_, 1})) return true;
    const std::string_view fraction = take_digits(rest_);
    add_digits(fraction, number);
    number.scale = static_cast<int>(fraction.size());
    number.traits |= trait::mark | trait::number_like | (mark_ == '.' ? trait::Set{0} : trait::respelled);
    return !fraction.empty() || lenient_;
  }

  bool parse_exponent(std::size_t whole_digits, Number& number) {
    const bool small_e = skip(rest_, "e");
    if (!small_e && !skip(rest_, "E")) return false;
    const bool negative = skip(rest_, "-");
    const bool has_sign = negative || skip(rest_, "+");
    const std::string_view digits = take_digits(rest_);
    if (digits.empty() || !rest_.empty()) return false;
    int size = 0;
    for (const char digit : digits) size = std::min(size * 10 + (digit - '0'), 100'000'000);
    const int exponent = negative ? -size : size;
    number.power += exponent;
    number.scale = std::max(number.scale - exponent, 0);
    const bool scientific = has_sign || (number.traits & trait::mark) != 0 || (small_e && whole_digits == 1);
    number.traits |= trait::exponent | (scientific ? trait::number_like : trait::code_like);
    return true;
  }

  std::string_view rest_;
  char mark_;
  bool lenient_;
  int zeros_ = 0;
};

/// Whether "d.ddde+x", as `to_chars` writes it, has the digits of `number`.
bool has_same_digits(std::string_view printed, const Number& number) {
  int at = 0;
  for (const char letter : printed.substr(0, printed.find('e'))) {
    if (letter == '.') continue;
    if (at == number.count || number.digits[at] != letter) return false;
    ++at;
  }
  return at == number.count;
}

}  // namespace

std::optional<double> quick_same_double(std::uint64_t digits, int power) {
  // With 64 bits of precision these powers are exact, and each step is off by less than a hundredth of a last digit.
  static constexpr auto powers = [] {
    std::array<long double, 28> all{};
    std::ranges::copy_n(powers_of_ten.begin(), all.size(), all.begin());
    return all;
  }();
  static_assert(std::numeric_limits<long double>::digits >= 64);
  if (digits >= powers_of_ten[17] || std::abs(power) >= std::ssize(powers)) return std::nullopt;
  const long double factor = powers[std::abs(power)];
  const long double whole = static_cast<std::int64_t>(digits);
  const long double exact = power < 0 ? whole / factor : whole * factor;
  const auto nearest = static_cast<double>(exact);
  // Rounding twice can only go wrong by way of a value that is midway between two doubles.
  const long double mirrored = exact + (exact - nearest);
  if (exact != nearest && static_cast<double>(mirrored) == mirrored) return std::nullopt;
  const long double printed = power < 0 ? nearest * factor : nearest / factor;
  return std::abs(printed - whole) < 0.49L ? std::optional(nearest) : std::nullopt;
}

std::optional<__int128> Number::scaled(int precision, int places) const {
  if (special || needed_scale() > places || whole() + places > precision) return std::nullopt;
  if (count == 0) return 0;
  __int128 value = 0;
  for (int at = 0; at < count; ++at) value = value * 10 + (digits[at] - '0');
  return (negative ? -value : value) * powers_of_ten[power + places];
}

std::optional<std::int64_t> Number::to_int64() const {
  const auto value = scaled(digits_of_int64 + 1, 0);
  if (!value || *value != static_cast<std::int64_t>(*value)) return std::nullopt;
  return static_cast<std::int64_t>(*value);
}

std::optional<double> Number::to_double() const {
  if (special) return special;
  if (count == 0) return negative ? -0.0 : 0.0;
  const int kept = std::min<int>(count, digits.size());
  std::array<char, 64> text;
  char* end = std::copy_n(digits.data(), kept, text.data());
  *end++ = 'e';
  end = std::to_chars(end, text.data() + text.size(), power + count - kept).ptr;
  double value = 0;
  if (std::from_chars(text.data(), end, value).ec != std::errc{}) return std::nullopt;
  return negative ? -value : value;
}

std::optional<double> Number::to_same_double() const {
  if (!special && count <= int{digits_of_int64}) {
    std::uint64_t whole = 0;
    for (int at = 0; at < count; ++at) whole = whole * 10 + (digits[at] - '0');
    if (const auto size = quick_same_double(whole, power)) return negative ? -*size : *size;
  }
  const auto value = to_double();
  if (!value || count == 0 || (count <= int{digits_of_double} && std::isnormal(*value))) return value;
  if (count > most_decimal_digits) return std::nullopt;
  // Programs print a double either as briefly as they can or to a fixed count of digits.
  std::array<char, 64> text;
  const auto prints_back = [&](auto... precision) {
    const auto printed = std::to_chars(text.data(), text.data() + text.size(), std::abs(*value),
                                       std::chars_format::scientific, precision...);
    return has_same_digits({text.data(), printed.ptr}, *this);
  };
  return prints_back() || prints_back(count - 1) ? value : std::nullopt;
}

std::optional<Number> read_number(std::string_view text, CellKind kind, char mark, Expectation expected) {
  const bool literal = kind == CellKind::literal;
  if (kind == CellKind::json || (kind == CellKind::string && !expected.is_declared())) return std::nullopt;
  std::string_view inner = unpadded(text);
  const bool has_ledger_sign = !literal && skip_ledger_sign(inner);
  Number number;
  if (!NumberParser(inner, literal ? '.' : mark, expected.is_declared()).parse(number)) {
    const auto special = literal || expected.kind == TypeKind::real ? read_special(inner) : std::nullopt;
    if (!special) return std::nullopt;
    return Number{.special = special, .traits = trait::exponent | trait::binary | trait::respelled};
  }
  if (inner.size() != text.size() || inner.back() == mark) number.traits |= trait::respelled;
  if (has_ledger_sign) {
    // "(3)" and "12-" are as often a footnote or half a range.
    if ((number.traits & (trait::mark | trait::grouped)) == 0 && !expected.is_declared()) return std::nullopt;
    number.negative = true;
    number.traits |= trait::ledger_sign;
  }
  if (literal) number.traits &= ~trait::code_like;
  // Among whole numbers, "12E3" is far more likely a code than twelve thousand.
  const bool is_code = (number.traits & trait::exponent) != 0 && (number.traits & trait::code_like) != 0;
  if (is_code && !expected.is_open() && !expected.is_declared() && expected.kind != TypeKind::real) return std::nullopt;
  return number;
}

void append_json_number(std::string_view text, char mark, std::string& out) {
  text = unpadded(text);
  if (const auto special = read_special(text)) {
    out += std::isnan(*special) ? "NaN" : *special < 0 ? "-Infinity" : "Infinity";
    return;
  }
  if (skip_ledger_sign(text) || skip(text, "-") || skip(text, minus_sign)) out += '-';
  const std::size_t start = out.size();
  const std::size_t whole_end = std::min({text.find(mark), text.find_first_of("eE"), text.size()});
  for (const char letter : text.substr(0, whole_end)) {
    if (is_digit(letter) && (letter != '0' || out.size() > start)) out += letter;
  }
  if (out.size() == start) out += '0';
  text.remove_prefix(whole_end);
  if (skip(text, {&mark, 1}) && !text.empty() && is_digit(text.front())) out += '.';
  out += text;
}

std::optional<bool> read_boolean(std::string_view text, CellKind kind, Expectation expected) {
  text = unpadded(text);
  if (text.size() > 5 || (kind == CellKind::string && !expected.is_declared())) return std::nullopt;
  const std::string word = ascii_lower(text);
  if (word == "true" || word == "false") return word == "true";
  if (expected.authority < Authority::owner) return std::nullopt;
  if (word == "t" || word == "yes" || word == "y" || word == "1") return true;
  if (word == "f" || word == "no" || word == "n" || word == "0") return false;
  return std::nullopt;
}

}  // namespace landfall
