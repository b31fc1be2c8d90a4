#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "rows/expectation.h"
#include "rows/swar.h"
#include "rows/traits.h"

namespace landfall {

inline constexpr auto powers_of_ten = [] {
  std::array<__int128, most_decimal_digits + 1> powers{1};
  for (std::size_t index = 1; index < powers.size(); ++index) powers[index] = powers[index - 1] * 10;
  return powers;
}();

/// No two numbers of this many digits share a double.
constexpr unsigned digits_of_double = 15;
constexpr unsigned digits_of_int64 = 18;

/// A number as JSON would spell it, with no exponent, and short enough for its digits to fit 64 bits.
struct PlainNumber {
  std::uint64_t digits;  ///< Without the mark.
  unsigned whole;        ///< The count of digits before the mark.
  unsigned scale;
  bool negative;
};

/// The quick way for the usual spelling; `read_number` agrees with it and knows the rest. Reads past the end.
[[gnu::always_inline]] inline bool scan_plain_number(std::string_view cell, char mark, PlainNumber& number) {
  const char* text = cell.data();
  number.negative = text[0] == '-';
  text += number.negative ? 1 : 0;
  const std::size_t size = cell.size() - (number.negative ? 1 : 0);
  if (size - 1 >= 24) return false;

  number.digits = 0;
  number.whole = size;
  number.scale = 0;
  // The first word takes the odd characters, with zeros shifted in before them.
  std::size_t end = (size - 1) % 8 + 1;
  std::uint64_t word = (swar::load(text) ^ ('0' * swar::each_byte)) << (64 - 8 * end);
  while (true) {
    std::uint64_t shift = 100'000'000;
    if (const std::uint64_t others = swar::above(word, 9 * swar::each_byte); others != 0) {
      const unsigned place = std::countr_zero(others) / 8;
      if ((others & (others - 1)) != 0 || number.scale != 0) return false;
      number.whole = end + place - 8;
      number.scale = size - number.whole - 1;
      if (text[number.whole] != mark || number.whole == 0 || number.scale == 0) return false;
      const std::uint64_t before = (others >> 7) - 1;
      word = ((word & before) << 8) | (word & (~before << 8));
      shift = 10'000'000;
    }
    number.digits = number.digits * shift + swar::value(word);
    if (end == size) return text[0] != '0' || number.whole == 1;
    if (number.digits >= 100'000'000'000) return false;
    word = swar::load(text + end) ^ ('0' * swar::each_byte);
    end += 8;
  }
}

/// The double for `digits` times ten to the `power`, where it is quick to show that it prints as those digits again.
std::optional<double> quick_same_double(std::uint64_t digits, int power);

/// Any number: its significant digits times a power of ten.
struct Number {
  std::array<char, most_decimal_digits + 1> digits;  ///< The first of them, which is all that any type can hold.
  int count = 0;                                     ///< Without leading and trailing zeros.
  int power = 0;
  int scale = 0;  ///< The digits after the mark as spelled, trailing zeros among them.
  bool negative = false;
  std::optional<double> special;  ///< NaN or an infinity.
  trait::Set traits = 0;

  int whole() const { return count == 0 ? 0 : std::max(count + power, 0); }
  int needed_scale() const { return count == 0 ? 0 : std::max(-power, 0); }

  /// The value times ten to the `places`, if that is whole and has at most `precision` digits.
  std::optional<__int128> scaled(int precision, int places) const;
  std::optional<std::int64_t> to_int64() const;
  /// The nearest double, unless the number is out of their range.
  std::optional<double> to_double() const;
  /// The nearest double, if it prints as this number again.
  std::optional<double> to_same_double() const;
};

/// `mark` is for untyped cells and strings; literals always have a point.
std::optional<Number> read_number(std::string_view text, CellKind kind, char mark, Expectation expected);

/// Appends a number that `read_number` took as JSON spells it, with the digits that it has.
void append_json_number(std::string_view text, char mark, std::string& out);

/// The quick way for "true" and "false" in any letter case. Reads past the end.
inline bool scan_boolean(std::string_view cell, bool& truth) {
  const char* text = cell.data();
  const std::uint64_t word = swar::load(text) | (0x20 * swar::each_byte);
  truth = cell.size() == 4;
  const std::uint64_t wanted = truth ? swar::load("true    ") << 32 : swar::load("false   ") << 24;
  return cell.size() - 4 < 2 && word << (64 - 8 * cell.size()) == wanted;
}

std::optional<bool> read_boolean(std::string_view text, CellKind kind, Expectation expected);

}  // namespace landfall
