#include "rows/time_text.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.h"

namespace landfall {
namespace {

constexpr std::int64_t micros_per_hour = 3600 * micros_per_second;

/// Takes pieces off the front of a text. A piece that is not there takes nothing.
class Cursor {
 public:
  explicit Cursor(std::string_view text) : rest_(text) {}

  std::string_view rest() const { return rest_; }
  bool at_end() const { return rest_.empty(); }
  char peek() const { return rest_.empty() ? '\0' : rest_.front(); }

  std::size_t digits_ahead() const {
    std::size_t size = 0;
    while (size < rest_.size() && rest_[size] >= '0' && rest_[size] <= '9') ++size;
    return size;
  }

  bool skip(char letter) {
    if (!rest_.starts_with(letter)) return false;
    rest_.remove_prefix(1);
    return true;
  }

  /// In any letter case; `word` is in small letters.
  bool skip_word(std::string_view word) {
    const auto small = [](char letter) { return static_cast<char>(letter | 0x20); };
    if (!std::ranges::equal(rest_.substr(0, word.size()), word, {}, small)) return false;
    rest_.remove_prefix(word.size());
    return true;
  }

  void skip_spaces() {
    while (skip(' ')) {
    }
    // Unicode's locale data puts a narrow space before AM and PM.
    if (constexpr std::string_view narrow = "\u202F"; rest_.starts_with(narrow)) rest_.remove_prefix(narrow.size());
  }

  bool number(std::size_t least, std::size_t most, unsigned& value) {
    unsigned read = 0;
    std::size_t size = 0;
    for (; size < std::min(most, rest_.size()) && rest_[size] >= '0' && rest_[size] <= '9'; ++size) {
      read = read * 10 + (rest_[size] - '0');
    }
    if (size < least) return false;
    value = read;
    rest_.remove_prefix(size);
    return true;
  }

  bool month_name(unsigned& month) {
    static constexpr std::array<std::string_view, 12> names = {"january",   "february", "march",    "april",
                                                               "may",       "june",     "july",     "august",
                                                               "september", "october",  "november", "december"};
    for (month = 1; month <= names.size() && peek() >= 'A'; ++month) {
      const std::string_view name = names[month - 1];
      if (skip_word(name) || (month == 9 && skip_word("sept")) || skip_word(name.substr(0, 3))) return true;
    }
    return false;
  }

  void skip_weekday() {
    for (const std::string_view name : {"monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"}) {
      if (!skip_word(name) && !skip_word(name.substr(0, 3))) continue;
      skip(',');
      skip_spaces();
      return;
    }
  }

 private:
  std::string_view rest_;
};

bool set_clock(unsigned hour, unsigned minute, unsigned second, Moment& moment) {
  moment.micros = (hour * 3600 + minute * 60 + second) * micros_per_second;
  moment.traits |= trait::clock;
  return hour < 24 && minute < 60 && second < 60;
}

bool read_fraction(Cursor& cursor, Moment& moment) {
  static constexpr std::array<unsigned, 7> units = {0, 100'000, 10'000, 1000, 100, 10, 1};
  const std::size_t before = cursor.rest().size();
  unsigned fraction = 0;
  if (!cursor.number(1, 6, fraction)) return false;
  moment.micros += fraction * units[before - cursor.rest().size()];
  while (cursor.skip('0')) {
  }
  if (cursor.digits_ahead() == 0) return true;
  moment.traits |= trait::nanoseconds;
  return false;
}

bool read_half_day(Cursor& cursor, Moment& moment) {
  const bool after_noon = cursor.skip_word("pm");
  if (!after_noon && !cursor.skip_word("am")) return true;
  if (moment.micros < micros_per_hour || moment.micros >= 13 * micros_per_hour) return false;
  moment.micros = moment.micros % (12 * micros_per_hour) + (after_noon ? 12 * micros_per_hour : 0);
  cursor.skip_spaces();
  return true;
}

bool read_offset(Cursor& cursor, Moment& moment) {
  moment.traits = (moment.traits & ~trait::local) | trait::zoned;
  if (cursor.skip_word("z")) return cursor.at_end();
  if ((cursor.skip_word("utc") || cursor.skip_word("gmt")) && cursor.at_end()) return true;
  const bool behind = cursor.skip('-');
  unsigned hours = 0;
  unsigned minutes = 0;
  if ((!behind && !cursor.skip('+')) || !cursor.number(2, 2, hours)) return false;
  if ((cursor.skip(':') || !cursor.at_end()) && !cursor.number(2, 2, minutes)) return false;
  moment.offset = static_cast<std::int32_t>(hours * 3600 + minutes * 60) * (behind ? -1 : 1);
  return cursor.at_end() && hours <= 18 && minutes < 60;
}

/// Reads all that follows a date, which may be nothing.
bool read_clock(Cursor cursor, Moment& moment) {
  if (cursor.at_end()) return true;
  if (!cursor.skip('T')) {
    cursor.skip(',');
    if (!cursor.skip(' ')) return false;
    cursor.skip_spaces();
  }
  unsigned hour = 0;
  unsigned minute = 0;
  unsigned second = 0;
  if (!cursor.number(1, 2, hour) || !cursor.skip(':') || !cursor.number(2, 2, minute)) return false;
  // Without seconds, a fraction would be of a minute.
  if (cursor.skip(':') ? !cursor.number(2, 2, second) : cursor.peek() == '.' || cursor.peek() == ',') return false;
  return set_clock(hour, minute, second, moment) && read_clock_end(cursor.rest(), moment);
}

struct DateParts {
  unsigned year = 0;
  unsigned month = 0;
  unsigned day = 0;  ///< With `trait::year_last`, whichever number came first.
  char separator = 0;
  trait::Set traits = 0;
};

bool take_separator(Cursor& cursor, DateParts& date) {
  date.separator = cursor.peek();
  return std::string_view("-/. ").contains(date.separator) && cursor.skip(date.separator);
}

bool read_last_year(Cursor& cursor, DateParts& date) {
  if (cursor.digits_ahead() == 2) date.traits |= trait::short_year;
  return cursor.number(cursor.digits_ahead() == 2 ? 2 : 4, 4, date.year);
}

/// "March 4, 2031".
bool read_month_name_first(Cursor& cursor, DateParts& date) {
  cursor.skip('.');
  if (!take_separator(cursor, date) || !cursor.number(1, 2, date.day)) return false;
  cursor.skip(',');
  return cursor.skip(date.separator) && read_last_year(cursor, date);
}

bool read_date(Cursor& cursor, DateParts& date) {
  if (cursor.digits_ahead() == 0) cursor.skip_weekday();
  if (cursor.month_name(date.month)) return read_month_name_first(cursor, date);
  const bool year_first = cursor.number(4, 4, date.year);
  if ((!year_first && !cursor.number(1, 2, date.day)) || !take_separator(cursor, date)) return false;
  if (!cursor.month_name(date.month)) {
    if (date.separator == ' ' || !cursor.number(1, 2, date.month)) return false;
    if (!year_first) date.traits |= trait::year_last;
  }
  if (!cursor.skip(date.separator)) return false;
  return year_first ? cursor.number(1, 2, date.day) : read_last_year(cursor, date);
}

TimeReadings read_known_spelling(std::string_view text, const DatePattern* pattern) {
  Cursor cursor(text);
  DateParts date;
  Moment moment;
  if (!read_date(cursor, date)) return {};
  if (!read_clock(cursor, moment)) return {.traits = moment.traits & trait::nanoseconds};
  if ((date.traits & trait::short_year) != 0) return {.traits = trait::short_year};

  TimeReadings readings{.traits = date.traits};
  auto& [day_first, month_first] = readings.by_order;
  if (set_day(date.year, date.month, date.day, moment)) day_first = moment;
  if ((date.traits & trait::year_last) == 0) {
    if (pattern != nullptr && pattern->contradicts_iso()) return {};
    month_first = day_first;
    return readings;
  }
  if (set_day(date.year, date.day, date.month, moment)) month_first = moment;
  if (pattern != nullptr && pattern->order()) {
    const auto chosen = pattern->order() == DateOrder::day_first ? day_first : month_first;
    return {{chosen, chosen}};
  }
  if (day_first && month_first && date.day != date.month) {
    readings.traits |= date.separator == '.' ? trait::dotted_date : trait::two_dates;
  }
  return readings;
}

}  // namespace

bool read_clock_end(std::string_view text, Moment& moment) {
  Cursor cursor(text);
  if ((cursor.skip('.') || cursor.skip(',')) && !read_fraction(cursor, moment)) return false;
  if (cursor.at_end()) return true;
  cursor.skip_spaces();
  return read_half_day(cursor, moment) && (cursor.at_end() || read_offset(cursor, moment));
}

DatePattern::DatePattern(std::string_view pattern) {
  std::string fields;
  bool quoted = false;
  for (const char letter : pattern) {
    if (letter == '\'') {
      quoted = !quoted;
    } else if (quoted || !std::string_view("yMdHhms").contains(letter)) {
      // A fraction, AM or PM and an offset are read wherever they follow a time.
      if (!quoted && std::string_view("SaXZz").contains(letter) && fields.contains('m')) break;
      parts_.push_back({letter, 0});
    } else if (!parts_.empty() && parts_.back().letter == letter && parts_.back().count > 0) {
      ++parts_.back().count;
    } else {
      parts_.push_back({letter, 1});
      fields += letter;
    }
  }
  if (!fields.contains('y') || !fields.contains('M') || !fields.contains('d')) {
    throw Error(Fault::usage, "read.date_format",
                fmt::format("read.date_format {} lacks a year, a month or a day.", excerpt(pattern)),
                "Spell them yyyy, MM and dd, as in dd/MM/yyyy.");
  }
  while (parts_.back().count == 0 && std::string_view(" .,Z").contains(parts_.back().letter) && fields.contains('m')) {
    parts_.pop_back();
  }
  const bool day_first = fields.find('d') < fields.find('M');
  const bool year_first = fields.find('y') < fields.find('d');
  if (!year_first) order_ = day_first ? DateOrder::day_first : DateOrder::month_first;
  contradicts_iso_ = year_first && day_first;
}

std::optional<Moment> DatePattern::read(std::string_view text) const {
  constexpr std::string_view letters = "yMdHms";
  std::array<unsigned, letters.size()> values{};
  auto& [year, month, day, hour, minute, second] = values;
  Cursor cursor(text);
  bool has_clock = false;
  bool follows_number = false;
  for (std::size_t at = 0; at < parts_.size(); ++at) {
    const auto [letter, count] = parts_[at];
    if (count == 0 || (letter == 'M' && count > 2)) {
      if (!(count == 0 ? cursor.skip(letter) : cursor.month_name(month))) return std::nullopt;
      follows_number = false;
      continue;
    }
    const std::size_t field = letters.find(letter == 'h' ? 'H' : letter);
    const std::size_t width = letter == 'y' && count != 2 ? 4 : 2;
    const bool is_packed = follows_number || (at + 1 < parts_.size() && parts_[at + 1].count > 0);
    if (!cursor.number(is_packed || letter == 'y' ? width : 1, width, values[field])) return std::nullopt;
    // As POSIX has it.
    if (letter == 'y' && count == 2) year += year < 69 ? 2000 : 1900;
    has_clock = has_clock || field > 2;
    follows_number = true;
  }
  Moment moment;
  if (!set_day(year, month, day, moment)) return std::nullopt;
  const bool is_whole = has_clock ? set_clock(hour, minute, second, moment) && read_clock_end(cursor.rest(), moment)
                                  : read_clock(cursor, moment);
  return is_whole ? std::optional(moment) : std::nullopt;
}

TimeReadings read_time(std::string_view text, CellKind kind, const DatePattern* pattern, Expectation expected) {
  if (kind == CellKind::json) return {};
  text = unpadded(text);
  if (kind == CellKind::literal) {
    // A pattern such as yyyyMMdd makes a date of a format's own number only where the task asks for one.
    const TimeReadings own = read_known_spelling(text, nullptr);
    if (own.by_order[0] || !expected.is_declared()) return own;
  }
  if (const auto moment = pattern != nullptr ? pattern->read(text) : std::nullopt) return {{moment, moment}};
  return read_known_spelling(text, pattern);
}

}  // namespace landfall
