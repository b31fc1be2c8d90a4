#include "rows/finding.h"

#include <algorithm>

#include "rows/number_text.h"

namespace landfall {
namespace {

/// DuckDB keeps decimals of up to 18 digits in 64 bits, and is several times slower on longer ones.
Type decimal_type(int whole, int scale) {
  const int precision = whole + scale <= int{digits_of_int64} ? digits_of_int64 : most_decimal_digits;
  return {TypeKind::decimal, static_cast<std::uint8_t>(precision), static_cast<std::uint8_t>(scale)};
}

bool fits_decimal(const Finding& finding) {
  return !finding.has(trait::binary) && finding.digits.whole + finding.digits.needed_scale <= most_decimal_digits;
}

bool is_doubtful(const Finding& finding) {
  // "12E3" passes for a number among doubles, and never among decimals.
  const bool is_no_double = finding.has(trait::exponent) && finding.has(trait::inexact);
  return finding.has(trait::code_like) && (!finding.has(trait::number_like) || is_no_double);
}

Family family_from(const Evidence& evidence, Expectation expected) {
  const auto is_possible = [](const auto& ways) { return ways[0].misfits == 0 || ways[1].misfits == 0; };
  if (!expected.is_open()) return evidence.traits == 0 ? Family::none : family_of(expected.kind);
  if ((evidence.traits & trait::value) == 0) return Family::none;
  if (evidence.boolean.misfits == 0) return Family::boolean;
  if (is_possible(evidence.times)) return Family::time;
  if (is_possible(evidence.numbers)) return Family::number;
  return (evidence.traits & (trait::nested | trait::untyped)) == trait::nested ? Family::json : Family::text;
}

/// Nothing if the column has two readings.
std::optional<char> choose_mark(const Evidence& evidence, const FileHabits& habits) {
  const auto& [point, comma] = evidence.numbers;
  if (habits.is_mixed && (evidence.traits & trait::open_mark) != 0) return std::nullopt;
  if (point.misfits != comma.misfits) return point.misfits < comma.misfits ? '.' : ',';
  const bool comma_may_group = (point.traits & trait::two_numbers) != 0;
  const bool point_may_group = (comma.traits & trait::two_numbers) != 0;
  if ((!comma_may_group && !point_may_group) || (habits.point && !habits.comma)) return '.';
  if (habits.comma && !habits.point) {
    // In a comma-separated file, "1,2" may well be a list: too weak a reason to make a thousand of 1.234.
    return point_may_group && habits.delimiter == ',' ? std::nullopt : std::optional(',');
  }
  // Spreadsheets separate with semicolons where the comma is the decimal mark.
  return comma_may_group || habits.delimiter == ';' ? std::nullopt : std::optional('.');
}

std::optional<DateOrder> choose_order(const Evidence& evidence, const FileHabits& habits) {
  const auto& [day_first, month_first] = evidence.times;
  if (habits.is_mixed && (evidence.traits & trait::open_order) != 0) return std::nullopt;
  if (day_first.misfits != month_first.misfits) {
    return day_first.misfits < month_first.misfits ? DateOrder::day_first : DateOrder::month_first;
  }
  if ((day_first.traits & trait::two_dates) == 0) return DateOrder::day_first;
  if (habits.day_first == habits.month_first) return std::nullopt;
  return habits.day_first ? DateOrder::day_first : DateOrder::month_first;
}

/// Notes what the reading rests on. `chosen` is one of `both`, and `habit` says that other columns gave it.
void weigh_reading(Finding& finding, shown::Set own, shown::Set both, shown::Set chosen, bool habit,
                   bool has_two_readings) {
  finding.shows = own & both;
  if (!has_two_readings) return;
  if (finding.shows == both) {
    finding.ambiguous = finding.is_contested = true;
  } else if (finding.shows == 0 && !finding.ambiguous) {
    finding.contested_by = both & ~chosen;
    if (habit) finding.shows = chosen;
  }
}

Type number_type(const Finding& finding, int spare_digits) {
  if (is_doubtful(finding)) return {};
  if (finding.has(trait::exponent) && !finding.has(trait::inexact)) return {TypeKind::real};
  if (!fits_decimal(finding)) return {};
  const bool is_stated = finding.stated && finding.stated->kind == TypeKind::decimal;
  const int scale = std::min<int>(finding.digits.scale, most_decimal_digits - finding.digits.whole);
  if (is_stated) {
    return decimal_type(std::max<int>(finding.digits.whole, finding.stated->precision - finding.stated->scale), scale);
  }
  if (scale == 0 && !finding.has(trait::beyond_int64)) return {TypeKind::bigint};
  return decimal_type(finding.digits.whole + spare_digits, scale);
}

Type widened_number(Type type, const Finding& finding) {
  const int had_whole = type.kind == TypeKind::bigint ? digits_of_int64 + 1 : type.precision - type.scale;
  const Digits digits = finding.digits;
  const int wanted_scale = digits.needed_scale > type.scale ? digits.scale : type.scale;
  // At 38 digits the scale grows at the cost of whole digits. A warehouse refuses that if its rows need them.
  const int scale = std::max<int>(type.scale, std::min(wanted_scale, most_decimal_digits - digits.whole));
  return decimal_type(std::max<int>(had_whole, digits.whole), scale);
}

}  // namespace

void Finding::hold_to(shown::Set elsewhere) {
  if ((contested_by & elsewhere) != 0) ambiguous = is_contested = true;
}

void Finding::merge(const Finding& other) {
  traits |= other.traits;
  digits.merge(other.digits);
  stated = wider_stated(stated, other.stated);
  if (family == Family::none) {
    family = other.family;
  } else if (other.family != Family::none && other.family != family) {
    family = Family::text;
  }
  if (has(trait::nested)) family = has(trait::untyped) ? Family::text : Family::json;
}

void FileHabits::learn(const Evidence& evidence, Expectation expected) {
  const Finding alone = judge(evidence, expected, {.delimiter = delimiter});
  const bool has_separator = alone.has(trait::mark | trait::grouped);
  if (alone.shows == shown::both_marks) {
    point = comma = true;
  } else if (alone.shows == shown::both_orders) {
    day_first = month_first = true;
  } else if (alone.family == Family::number && has_separator &&
             evidence.numbers[0].misfits != evidence.numbers[1].misfits) {
    if (alone.has(trait::mark) || !alone.has(trait::code_like)) (alone.reading.mark == '.' ? point : comma) = true;
  } else if (alone.family == Family::time && evidence.times[0].misfits != evidence.times[1].misfits) {
    (alone.reading.order == DateOrder::day_first ? day_first : month_first) = true;
  }
}

Finding judge(const Evidence& evidence, Expectation expected, const FileHabits& habits) {
  Finding finding{.family = family_from(evidence, expected), .traits = evidence.traits, .stated = evidence.stated};
  Evidence::Candidate chosen;
  if (finding.family == Family::boolean) {
    chosen = evidence.boolean;
  } else if (finding.family == Family::json) {
    chosen = evidence.json;
  } else if (finding.family == Family::time) {
    const auto order = choose_order(evidence, habits);
    finding.ambiguous = !order;
    finding.reading.order = order.value_or(DateOrder::day_first);
    chosen = evidence.times[static_cast<std::size_t>(finding.reading.order)];
    const bool is_day_first = finding.reading.order == DateOrder::day_first;
    weigh_reading(finding, evidence.shows, shown::both_orders, is_day_first ? shown::day_first : shown::month_first,
                  is_day_first ? habits.day_first && !habits.month_first : habits.month_first && !habits.day_first,
                  (chosen.traits & (trait::two_dates | trait::dotted_date)) != 0);
  } else if (finding.family == Family::number) {
    const auto mark = choose_mark(evidence, habits);
    finding.ambiguous = !mark;
    finding.reading.mark = mark.value_or('.');
    const std::size_t way = finding.reading.mark == '.' ? 0 : 1;
    chosen = evidence.numbers[way];
    finding.digits = evidence.digits[way];
    weigh_reading(finding, evidence.shows, shown::both_marks, way == 0 ? shown::point : shown::comma,
                  habits.point != habits.comma,
                  ((evidence.numbers[0].traits | evidence.numbers[1].traits) & trait::two_numbers) != 0);
    // "1.234.567" is as often an account or a version, unless something else speaks for decimal commas.
    if ((chosen.traits & trait::point_groups) != 0 && !habits.comma && habits.delimiter != ';') {
      chosen.traits |= trait::code_like;
    }
  }
  finding.traits |= chosen.traits;
  finding.has_misfits = chosen.misfits > 0;
  return finding;
}

Type type_for(const Finding& finding, int spare_digits) {
  switch (finding.family) {
    case Family::none:
      return finding.has(trait::blank) ? Type{} : finding.stated.value_or(Type{});
    case Family::boolean:
      return {TypeKind::boolean};
    case Family::number:
      return number_type(finding, spare_digits);
    case Family::time:
      if (finding.has(trait::zoned)) return finding.has(trait::local) ? Type{} : Type{TypeKind::timestamptz};
      return {finding.has(trait::clock) ? TypeKind::timestamp : TypeKind::date};
    case Family::json:
      return {TypeKind::json};
    default:
      return {};
  }
}

bool is_of_family(const Finding& finding, Type type) {
  if (type.kind == TypeKind::text || finding.family == Family::none) return true;
  if (type.kind == TypeKind::json) return !finding.has(trait::untyped);
  if (finding.family != family_of(type.kind)) return false;
  if (finding.family == Family::time) return suits_zone(finding.traits, {type.kind, Authority::inferred});
  if (finding.family != Family::number) return true;
  if (type.kind == TypeKind::real) return !finding.has(trait::inexact);
  return fits_decimal(finding) && !(finding.has(trait::code_like) && finding.has(trait::exponent));
}

Type widened(Type type, const Finding& finding) {
  if (type.kind == TypeKind::date && finding.has(trait::clock)) return {TypeKind::timestamp};
  const bool is_exact = type.kind == TypeKind::bigint || type.kind == TypeKind::decimal;
  Finding numbers = finding;
  numbers.has_misfits = false;
  return is_exact && !surely_holds(type, numbers) ? widened_number(type, finding) : type;
}

bool surely_holds(Type type, const Finding& finding) {
  if (finding.has_misfits) return false;
  switch (type.kind) {
    case TypeKind::bigint:
      return finding.digits.needed_scale == 0 && !finding.has(trait::beyond_int64);
    case TypeKind::decimal:
      return finding.digits.needed_scale <= type.scale && finding.digits.whole <= type.precision - type.scale;
    case TypeKind::date:
      return !finding.has(trait::clock);
    case TypeKind::timestamp:
      return !finding.has(trait::far_year);
    case TypeKind::timestamptz:
      return !finding.has(trait::local);
    default:
      return true;
  }
}

}  // namespace landfall
