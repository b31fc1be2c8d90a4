#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "rows/expectation.h"
#include "rows/swar.h"
#include "rows/traits.h"

namespace landfall {

constexpr std::int64_t micros_per_second = 1'000'000;
constexpr std::int64_t micros_per_day = 86'400 * micros_per_second;

/// A date, perhaps with a time of day and an offset.
struct Moment {
  std::int32_t day = 0;     ///< Since 1970.
  std::int32_t offset = 0;  ///< Seconds ahead of UTC.
  std::int64_t micros = 0;  ///< Since midnight.
  trait::Set traits = trait::local;

  std::int64_t since_1970() const { return day * micros_per_day + micros - offset * micros_per_second; }
};

[[gnu::always_inline]] inline bool set_day(unsigned year, unsigned month, unsigned day, Moment& moment) {
  static constexpr std::array<std::uint8_t, 12> lengths = {31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
  const std::chrono::year_month_day date{std::chrono::year(year), std::chrono::month(month), std::chrono::day(day)};
  if (year == 0 || month - 1 >= 12 || (day - 1 >= lengths[month - 1] && !date.ok())) return false;
  moment.day = std::chrono::sys_days(date).time_since_epoch().count();
  return true;
}

/// Reads what may follow the seconds: a fraction, AM or PM, and an offset.
bool read_clock_end(std::string_view text, Moment& moment);

/// The quick way for "2031-07-01" and "2031-07-01T06:30:00..."; `read_time` agrees with it. Reads past the end.
[[gnu::always_inline]] inline bool scan_iso_time(std::string_view cell, Moment& moment) {
  const char* text = cell.data();
  if (cell.size() != 10 && cell.size() < 19) return false;
  const std::uint64_t head = swar::load(text) ^ swar::load("0000-00-");
  const std::uint64_t tail = swar::load(text + 2) ^ swar::load("00-00-00");
  constexpr std::uint64_t three_pairs = 0x0909000909000909;
  if ((swar::above(head, 0x0009090009090909) | swar::above(tail, three_pairs)) != 0) return false;
  const std::uint64_t date = swar::pairs(tail);
  const unsigned year = swar::byte_at(swar::pairs(head), 0) * 100 + swar::byte_at(date, 0);
  moment = {};
  if (!set_day(year, swar::byte_at(date, 3), swar::byte_at(date, 6), moment)) return false;
  if (cell.size() == 10) return true;

  const std::uint64_t digits = swar::load(text + 11) ^ swar::load("00:00:00");
  const std::uint64_t clock = swar::pairs(digits);
  if ((text[10] != 'T' && text[10] != ' ') || swar::above(digits, 0x0905000905000902) != 0) return false;
  if (swar::byte_at(clock, 0) > 23) return false;
  const unsigned seconds = swar::byte_at(clock, 0) * 3600 + swar::byte_at(clock, 3) * 60 + swar::byte_at(clock, 6);
  moment.micros = seconds * micros_per_second;
  moment.traits = trait::clock | trait::local;
  if (cell.size() == 19) return true;
  if (cell.size() > 20 || text[19] != 'Z') return read_clock_end(cell.substr(19), moment);
  moment.traits = trait::clock | trait::zoned;
  return true;
}

enum class DateOrder : std::uint8_t { day_first, month_first };

/// `read.date_format`.
class DatePattern {
 public:
  /// Throws a usage error unless it has a year, a month and a day.
  explicit DatePattern(std::string_view pattern);

  std::optional<Moment> read(std::string_view text) const;
  /// What it says of dates that end in their year.
  std::optional<DateOrder> order() const { return order_; }
  /// As "yyyy-dd-MM" does.
  bool contradicts_iso() const { return contradicts_iso_; }

 private:
  struct Part {
    char letter;
    unsigned count;  ///< 0 for a character that stands for itself.
  };
  std::vector<Part> parts_;
  std::optional<DateOrder> order_;
  bool contradicts_iso_ = false;
};

/// What a text means under each DateOrder. `traits` are of its spelling, and may say why it means nothing.
struct TimeReadings {
  std::array<std::optional<Moment>, 2> by_order;
  trait::Set traits = 0;
};

/// `pattern` may be null. It is tried first, and then the spellings that it does not contradict.
TimeReadings read_time(std::string_view text, CellKind kind, const DatePattern* pattern, Expectation expected);

}  // namespace landfall
