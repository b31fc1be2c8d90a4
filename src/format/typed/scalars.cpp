#include "format/typed/scalars.h"

#include <fmt/format.h>
#include <simdutf.h>

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <string>
#include <vector>

#include "base/text.h"
#include "rows/spell.h"

namespace landfall {
namespace {

using Kind = Meaning::Kind;

constexpr std::int64_t seconds_a_day = 86'400;

void append_with_point(Buffer& out, bool negative, std::string digits, std::size_t scale) {
  if (digits.size() <= scale) digits.insert(0, scale + 1 - digits.size(), '0');
  if (scale > 0) digits.insert(digits.size() - scale, ".");
  if (negative) out.append("-");
  out.append(digits);
}

/// "12.5S", as the end of an ISO 8601 duration.
char* spell_seconds(char* out, __int128 ticks, int scale) {
  for (; scale > 0 && ticks % 10 == 0; --scale) ticks /= 10;
  out = spell_decimal(out, ticks, scale);
  *out = 'S';
  return out + 1;
}

/// Null if the value is out of range.
char* spell_moment(char* out, const Meaning& meaning, __int128 ticks) {
  const __int128 ticks_a_second = power_of_ten(meaning.scale);
  const __int128 seconds = ticks / ticks_a_second - (ticks % ticks_a_second < 0);
  const auto nanoseconds =
      static_cast<std::uint32_t>((ticks - seconds * ticks_a_second) * power_of_ten(9 - meaning.scale));
  if (meaning.kind == Kind::time) {
    return ticks >= 0 && ticks <= seconds_a_day * ticks_a_second ? spell_time(out, seconds, nanoseconds) : nullptr;
  }
  if (seconds != static_cast<std::int64_t>(seconds)) return nullptr;
  return spell_timestamp(out, seconds, nanoseconds, meaning.kind == Kind::timestamptz);
}

char* spell_number(char* out, const Meaning& meaning, __int128 value) {
  switch (meaning.kind) {
    case Kind::boolean:
      return std::ranges::copy(std::string_view(value != 0 ? "true" : "false"), out).out;
    case Kind::date:
      return value == static_cast<std::int32_t>(value) ? spell_date(out, value) : nullptr;
    case Kind::time:
    case Kind::timestamp:
    case Kind::timestamptz:
      return spell_moment(out, meaning, value);
    case Kind::duration:
      return spell_seconds(std::copy_n("PT", 2, out), value, meaning.scale);
    default:
      return spell_decimal(out, value, meaning.scale);
  }
}

/// The length of the well-formed character of two to four bytes that `bytes` starts with, or 0.
std::size_t character_size(std::string_view bytes) {
  const std::size_t size = std::countl_one(static_cast<unsigned char>(bytes.front()));
  bytes = bytes.substr(0, size);
  return simdutf::validate_utf8(bytes.data(), bytes.size()) ? size : 0;
}

}  // namespace

double widen(float value) {
  double wide = value;
  if (!std::isfinite(wide)) return wide;
  std::array<char, 32> text;
  std::from_chars(text.data(), std::to_chars(text.begin(), text.end(), value, std::chars_format::scientific).ptr, wide);
  return wide;
}

double widen_half(std::string_view two_bytes) {
  _Float16 value = 0;
  two_bytes.copy(reinterpret_cast<char*>(&value), sizeof value);
  return static_cast<double>(value);
}

bool append_number(Buffer& out, const Meaning& meaning, __int128 value) {
  if (meaning.scale > most_decimal_digits) {
    const std::string digits = fmt::format("{}", value);
    append_with_point(out, value < 0, digits.substr(value < 0), meaning.scale);
    return true;
  }
  out.reserve(out.size() + 2 * spelling_room);
  char* const start = out.data() + out.size();
  char* const end = spell_number(start, meaning, value);
  out.resize((end != nullptr ? end : spell_decimal(start, value, 0)) - out.data());
  return end != nullptr;
}

void append_wide_decimal(Buffer& out, std::string_view bytes, int scale) {
  constexpr std::uint32_t limb_base = 1'000'000'000;
  const bool negative = !bytes.empty() && static_cast<signed char>(bytes.front()) < 0;
  std::vector<std::uint32_t> limbs{0};
  const auto multiply_and_add = [&](std::uint64_t factor, std::uint64_t carry) {
    for (std::uint32_t& limb : limbs) {
      carry += limb * factor;
      limb = carry % limb_base;
      carry /= limb_base;
    }
    if (carry != 0) limbs.push_back(carry);
  };
  for (const char byte : bytes) multiply_and_add(256, static_cast<unsigned char>(negative ? ~byte : byte));
  multiply_and_add(1, negative);
  std::string digits = std::to_string(limbs.back());
  for (auto limb = limbs.rbegin() + 1; limb != limbs.rend(); ++limb) digits += fmt::format("{:09}", *limb);
  append_with_point(out, negative, std::move(digits), scale);
}

void append_interval(Buffer& out, std::string_view twelve_bytes) {
  std::array<std::uint32_t, 3> parts{};
  twelve_bytes.copy(reinterpret_cast<char*>(parts.data()), sizeof parts);
  std::array<char, 2 * spelling_room> seconds;
  const std::string_view tail(seconds.data(), spell_seconds(seconds.data(), parts[2], 3));
  out.append(fmt::format("P{}M{}DT{}", parts[0], parts[1], tail));
}

void append_uuid(Buffer& out, std::string_view sixteen_bytes) {
  std::string text = to_hex(sixteen_bytes);
  for (const std::size_t dash : {8, 13, 18, 23}) text.insert(dash, "-");
  out.append(text);
}

void append_binary(Buffer& out, std::string_view bytes) {
  constexpr std::string_view hex = "0123456789ABCDEF";
  out.reserve(out.size() + 4 * bytes.size());
  char* end = out.data() + out.size();
  while (!bytes.empty()) {
    const auto byte = static_cast<unsigned char>(bytes.front());
    const std::size_t kept = byte >= 0xC2 ? character_size(bytes) : byte >= ' ' && byte < 0x7F && byte != '\\';
    if (kept == 0) {
      end = std::ranges::copy(std::array{'\\', 'x', hex[byte / 16], hex[byte % 16]}, end).out;
    } else {
      for (std::size_t index = 0; index < kept; ++index) *end++ = bytes[index];
    }
    bytes.remove_prefix(std::max<std::size_t>(kept, 1));
  }
  out.resize(end - out.data());
}

}  // namespace landfall
