#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <bit>
#include <random>
#include <set>
#include <string>
#include <vector>

#include "rows/convert.h"
#include "rows/finding.h"
#include "rows/names.h"
#include "rows/number_text.h"
#include "rows/spell.h"

namespace landfall {
namespace {

using Texts = std::vector<std::string>;
using Random = std::mt19937_64;

TextColumn column_of(std::span<const std::string> texts, CellKind kind = CellKind::untyped) {
  TextBuilder builder;
  for (const std::string& text : texts) builder.add(text, kind);
  return std::move(builder).finish();
}

Finding finding_of(const Column& column, std::size_t rows) { return judge(observe(column, rows, {}, {}), {}, {}); }

/// Values that were spelled and read as delimited text come back bit for bit.
template <class Value>
void expect_round_trip(Type type, const std::vector<Value>& values) {
  const TextColumn spelled = spell({type, values.data()}, values.size());
  Texts texts;
  for (std::size_t row = 0; row < values.size(); ++row) texts.emplace_back(spelled.text(row));
  const TextColumn untyped = column_of(texts);
  const Finding finding = finding_of(untyped, values.size());
  ASSERT_EQ(type_name(type_for(finding)), type_name(type)) << texts.front();
  EXPECT_TRUE(surely_holds(type, finding));

  Misfits misfits;
  const TypedColumn back = std::get<TypedColumn>(convert(untyped, values.size(), {type}, {}, misfits));
  ASSERT_TRUE(misfits.empty()) << texts[misfits.front()];
  for (std::size_t row = 0; row < values.size(); ++row) {
    using Bytes = std::array<char, sizeof(Value)>;
    ASSERT_TRUE(std::bit_cast<Bytes>(back.as<Value>()[row]) == std::bit_cast<Bytes>(values[row])) << texts[row];
  }
}

template <class Make>
auto many(Make make) {
  std::vector<decltype(make())> values(5000);
  std::ranges::generate(values, make);
  return values;
}

/// One of `seeds` with a few characters changed, added or dropped.
std::string mutated(const Texts& seeds, std::string_view alphabet, Random& random) {
  std::string text = seeds[random() % seeds.size()];
  for (auto edits = random() % 3; edits > 0; --edits) {
    const std::size_t at = random() % (text.size() + 1);
    text.replace(at, random() % 2, random() % 4 == 0 ? 0 : 1, alphabet[random() % alphabet.size()]);
  }
  return text;
}

TEST(Types, SpelledValuesComeBack) {
  Random random(1);
  expect_round_trip({TypeKind::bigint}, many([&] { return static_cast<std::int64_t>(random()) >> (random() % 64); }));
  expect_round_trip<std::int64_t>({TypeKind::bigint}, {INT64_MIN, INT64_MAX, 0});
  expect_round_trip({TypeKind::boolean}, many([&] { return static_cast<std::uint8_t>(random() % 2); }));
  expect_round_trip({TypeKind::real}, many([&] {
                      const auto value = std::bit_cast<double>(random());
                      return std::isfinite(value) ? value : -0.0;
                    }));
  constexpr std::int32_t first_day = -719'162;
  constexpr std::uint64_t days = 3'652'059;
  expect_round_trip({TypeKind::date}, many([&] { return static_cast<std::int32_t>(random() % days) + first_day; }));
  for (const TypeKind kind : {TypeKind::timestamp, TypeKind::timestamptz}) {
    expect_round_trip({kind}, many([&] {
                        const auto micros = static_cast<std::int64_t>(random() % (days * micros_per_day));
                        return micros - micros % static_cast<std::int64_t>(powers_of_ten[random() % 7]) +
                               first_day * micros_per_day;
                      }));
  }
  for (const std::uint8_t precision : {18, 38}) {
    for (std::uint8_t scale = 1; scale < precision; ++scale) {
      expect_round_trip({TypeKind::decimal, precision, scale}, many([&] {
                          const __int128 wide = (static_cast<__int128>(static_cast<std::int64_t>(random())) << 64);
                          return (wide + random()) % powers_of_ten[1 + random() % precision];
                        }));
    }
  }
}

TEST(Types, QuickAndCarefulNumbersAgree) {
  Random random(2);
  const Texts seeds = {"0",
                       "7",
                       "-12",
                       "1234567",
                       "12345678",
                       "0.5",
                       "1234567.8",
                       "-12345678.12345678",
                       "9876543210987654321",
                       "0.00012345678901234567"};
  int plain_ones = 0;
  for (int round = 0; round < 100'000; ++round) {
    const Buffer text(mutated(seeds, "0123456789.,-+e :/\xFF", random));
    PlainNumber plain;
    const auto careful = read_number(text.view(), CellKind::untyped, '.', {});
    if (!scan_plain_number(text.view(), '.', plain)) {
      const bool is_plain = careful && (careful->traits & (trait::respelled | trait::exponent)) == 0;
      ASSERT_FALSE(is_plain && text.size() < 20) << text.view();
      continue;
    }
    ++plain_ones;
    ASSERT_TRUE(careful) << text.view();
    ASSERT_EQ(careful->scale, static_cast<int>(plain.scale)) << text.view();
    const __int128 digits = plain.digits;
    ASSERT_TRUE(careful->scaled(38, careful->scale) == (plain.negative ? -digits : digits)) << text.view();
  }
  EXPECT_GT(plain_ones, 30'000);
}

TEST(Types, QuickDoublesAreTheNearestAndPrintBack) {
  Random random(7);
  int quick_ones = 0;
  for (int round = 0; round < 300'000; ++round) {
    const std::uint64_t digits = 1 + random() % static_cast<std::uint64_t>(powers_of_ten[15 + round % 4]);
    const int power = static_cast<int>(random() % 45) - 30;
    const auto quick = quick_same_double(digits, power);
    if (!quick) continue;
    ++quick_ones;
    const std::string spelled = std::to_string(digits);
    ASSERT_EQ(*quick, std::stod(fmt::format("{}e{}", digits, power))) << digits << "e" << power;
    std::string printed = fmt::format("{:.{}e}", *quick, spelled.size() - 1);
    std::erase(printed, '.');
    ASSERT_EQ(printed.substr(0, spelled.size()), spelled) << power;
  }
  EXPECT_GT(quick_ones, 100'000);
}

TEST(Types, QuickAndCarefulTimesAgree) {
  Random random(3);
  const Texts seeds = {"2024-02-29", "2031-12-31 23:59:59", "1999-01-10T00:00:00Z", "2031-07-01T06:30:00.25-05:30"};
  int quick_ones = 0;
  for (int round = 0; round < 100'000; ++round) {
    const Buffer text(mutated(seeds, "0123456789-: TZ+./\xFF", random));
    Moment quick;
    if (!scan_iso_time(text.view(), quick)) continue;
    ++quick_ones;
    const auto careful = read_time(text.view(), CellKind::untyped, nullptr, {}).by_order[0];
    ASSERT_TRUE(careful) << text.view();
    ASSERT_EQ(careful->since_1970(), quick.since_1970()) << text.view();
    ASSERT_EQ(careful->traits, quick.traits) << text.view();
  }
  EXPECT_GT(quick_ones, 30'000);
}

/// A column of mostly one kind of value, so that each family comes up, with a stray one now and then.
Texts mixed_column(Random& random) {
  static const std::vector<Texts> groups = {
      {"1", "-20", "1.5", "2.250", "1,234", "1,234.5", "12345678901234567890", "0.30000000000000004", "1e-7", "12E3"},
      {"1", "1,5", "1.234", "1.234,50", "1,234", "1.234.567", "1 234", " 7"},
      {"2031-07-01", "03/04/2031", "13/04/2031", "04/13/2031", "2031-07-01 06:30:00", "3.4.2031", "4 Mar 2031"},
      {"2031-07-01T06:30:00Z", "2031-07-01 06:30:00+02", "2031-07-01T06:30:00.123456789Z"},
      {"true", "FALSE", "", "007", "NA"}};
  const Texts& usual = groups[random() % groups.size()];
  Texts texts(1 + random() % 5);
  for (std::string& text : texts) {
    const Texts& group = random() % 12 == 0 ? groups[random() % groups.size()] : usual;
    text = group[random() % group.size()];
  }
  return texts;
}

TEST(Types, JudgementDoesNotDependOnTheSplit) {
  Random random(4);
  const std::vector<Expectation> expectations = {{},
                                                 {TypeKind::decimal, Authority::inferred},
                                                 {TypeKind::real, Authority::setting},
                                                 {TypeKind::timestamp, Authority::owner}};
  std::set<TypeKind> kinds;
  for (int round = 0; round < 40'000; ++round) {
    Texts texts = mixed_column(random);
    const Expectation expected = expectations[round % expectations.size()];
    const Finding whole = judge(observe(column_of(texts), texts.size(), expected, {}), expected, {});
    std::ranges::shuffle(texts, random);
    Evidence merged;
    for (std::span<const std::string> rest = texts; !rest.empty();) {
      const std::size_t size = 1 + random() % rest.size();
      merged.merge(observe(column_of(rest.first(size)), size, expected, {}));
      rest = rest.subspan(size);
    }
    const Finding split = judge(merged, expected, {});
    const auto verdict = [](const Finding& it) {
      return std::tuple(type_name(type_for(it)), it.reading.mark, it.reading.order, it.ambiguous, it.has_misfits);
    };
    ASSERT_EQ(verdict(whole), verdict(split)) << fmt::format("{}", texts);
    kinds.insert(type_for(whole).kind);
  }
  EXPECT_EQ(kinds.size(), 8U);
}

TEST(Types, WhatEvidencePromisesConverts) {
  Random random(5);
  const std::vector<Type> types = {{TypeKind::bigint}, {TypeKind::decimal, 5, 2}, {TypeKind::real},
                                   {TypeKind::date},   {TypeKind::timestamptz},   {TypeKind::boolean}};
  int widenings = 0;
  for (int round = 0; round < 40'000; ++round) {
    const Texts texts = mixed_column(random);
    const TextColumn column = column_of(texts);
    const Finding finding = finding_of(column, texts.size());
    Misfits misfits;
    convert(column, texts.size(), {.type = type_for(finding), .reading = finding.reading}, {}, misfits);
    const Type existing = types[round % types.size()];
    if (is_of_family(finding, existing)) {
      const Type wider = widened(existing, finding);
      widenings += wider == existing ? 0 : 1;
      ASSERT_TRUE(surely_holds(wider, finding)) << fmt::format("{}", texts);
      convert(column, texts.size(), {.type = wider, .reading = finding.reading}, {}, misfits);
    }
    ASSERT_TRUE(misfits.empty()) << fmt::format("{} into {}", texts, type_name(existing));
  }
  EXPECT_GT(widenings, 1000);
}

TEST(Names, AreSnakeCase) {
  const Texts sources = {"Order ID",   "orderDate", "HTTPStatus", "UserIDs", " Größe (m²) ",
                         "Cafe\u0301", "订单 号",   "_id",        "%"};
  const Texts wanted = {"order_id", "order_date", "http_status", "user_ids", "größe_m²",
                        "café",     "订单_号",    "_id",         "column_9"};
  EXPECT_EQ(table_column_names(sources, {}, 63), wanted);
}

TEST(Names, InFinalFormKeepTheirName) {
  EXPECT_EQ(table_column_names(Texts{"Stop", "stop", "stop", "stop_2", "_file"}, Texts{"_file"}, 63),
            (Texts{"stop_3", "stop", "stop_4", "stop_2", "_file_2"}));
}

TEST(Names, AreDistinctAndShortenedBetweenCharacters) {
  Random random(6);
  const Texts parts = {"a", "A", "_", " ", "2", "é", "字", "$"};
  for (int round = 0; round < 500; ++round) {
    Texts sources(30);
    for (std::string& name : sources) {
      for (auto count = random() % 8; count > 0; --count) name += parts[random() % parts.size()];
    }
    std::set<std::string> seen = {"a"};
    for (const std::string& name : table_column_names(sources, Texts{"a"}, 8)) {
      ASSERT_TRUE(seen.insert(name).second) << name;
      ASSERT_LE(name.size(), 8U);
      ASSERT_EQ(snake_case(name), name);
    }
  }
}

}  // namespace
}  // namespace landfall
