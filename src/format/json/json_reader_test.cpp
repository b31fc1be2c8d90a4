#include "format/json/json_reader.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gtest/gtest.h>

#include <map>
#include <random>
#include <string>
#include <vector>

#include "bytes/testing.h"

namespace landfall {
namespace {

/// The values that are not NULL, by key.
using Row = std::map<std::string, std::string>;

struct Parsed {
  std::vector<Row> rows;
  std::vector<std::uint64_t> lines;
  std::vector<BadRow> bad_rows;
};

Parsed parse(std::string_view text, std::size_t step = 4096, const ReadOptions& options = {}) {
  Parsed parsed;
  const auto reader = open_json(trickle(text, step), options);
  while (auto piece = reader->next()) {
    const Batch batch = (*piece)();
    parsed.bad_rows.insert(parsed.bad_rows.end(), batch.bad_rows.begin(), batch.bad_rows.end());
    for (std::size_t row = 0; row < batch.rows; ++row) {
      parsed.lines.push_back(batch.origin->locate(row).line);
      Row& values = parsed.rows.emplace_back();
      for (std::size_t index = 0; index < batch.columns.size(); ++index) {
        const auto& column = std::get<TextColumn>(batch.columns[index]);
        if (!column.is_null(row)) values[(*batch.names)[index]] = column.text(row);
      }
    }
  }
  return parsed;
}

struct Sample {
  std::vector<Row> rows;
  std::vector<std::string> records;
};

/// `gap` goes between tokens.
Sample make_sample(unsigned seed, std::size_t count, std::string_view gap) {
  const std::vector<std::pair<std::string, std::string>> values{
      {"-0.50e+10", "-0.50e+10"},
      {"123456789012345678901234567890", "123456789012345678901234567890"},
      {"true", "true"},
      {R"("")", ""},
      {R"("],[}{,")", "],[}{,"},
      {R"("\\")", "\\"},
      {R"("\\\"}\n\u00e9\ud83d\ude00")", "\\\"}\né😀"},
      {fmt::format("\"{:x<70}\"", "long"), fmt::format("{:x<70}", "long")},
      {fmt::format(R"([{0}1.0{0},{{"a b"{0}:"\" "}}{0}])", gap), R"([1.0,{"a b":"\" "}])"}};
  std::vector<std::string> keys{"id", "Id", "", "a key that is longer than one vector",
                                "a key that is longer than two"};
  std::mt19937 random(seed);
  Sample sample;
  for (std::size_t index = 0; index < count; ++index) {
    if (random() % 50 == 0) std::ranges::shuffle(keys, random);
    Row& row = sample.rows.emplace_back();
    std::vector<std::string> members;
    for (const std::string& key : keys) {
      if (seed % 2 == 0 && random() % 4 == 0) continue;
      const auto& [spelling, value] = values[random() % values.size()];
      members.push_back(fmt::format(R"({0}"{1}"{0}:{0}{2}{0})", gap, key, spelling));
      row[key] = value;
    }
    sample.records.push_back(fmt::format("{{{}}}", fmt::join(members, ",")));
  }
  return sample;
}

TEST(JsonReader, EveryLayoutGivesTheSameRowsAtAnyChunkSize) {
  ReadOptions wrapped;
  wrapped.records = "a.rows";
  unsigned seed = 0;
  for (const std::string_view gap : {"", " ", "\r\n"}) {
    for (const std::size_t step : {1, 61, 1 << 20}) {
      const Sample sample = make_sample(++seed, 4500, gap);
      const auto joined = [&](std::string_view joint) { return fmt::to_string(fmt::join(sample.records, joint)); };
      const std::string array = "[" + joined(",") + "]";
      const std::string document = fmt::format(R"({{"n":1,"skip":{0},"a":{{"s":"\"}}","rows":{0}}},"z":[]}})", array);
      EXPECT_TRUE(parse(joined("\n"), step).rows == sample.rows) << seed;
      EXPECT_TRUE(parse(joined(""), step).rows == sample.rows) << seed;
      EXPECT_TRUE(parse(array, step).rows == sample.rows) << seed;
      EXPECT_TRUE(parse(document, step, wrapped).rows == sample.rows) << seed;
    }
  }
}

TEST(JsonReader, ADamagedLineSpoilsOnlyItself) {
  Sample sample = make_sample(1, 6000, "");
  std::mt19937 random(2);
  constexpr std::string_view hazards = "\"\\{}[],: x\t\xff";
  for (std::size_t index = 100; index < sample.records.size(); index += 3) {
    std::string& record = sample.records[index];
    const std::size_t at = 1 + random() % (record.size() - 1);
    if (random() % 2 == 0) {
      record.resize(at);
    } else {
      record[at] = hazards[random() % hazards.size()];
    }
  }
  const Parsed parsed = parse(fmt::to_string(fmt::join(sample.records, "\n")));

  std::map<std::uint64_t, Row> by_line;
  for (std::size_t row = 0; row < parsed.rows.size(); ++row) by_line[parsed.lines[row]] = parsed.rows[row];
  for (std::size_t index = 0; index < sample.rows.size(); ++index) {
    const bool damaged = index >= 100 && index % 3 == 1;
    ASSERT_TRUE(damaged || by_line[index + 1] == sample.rows[index]) << index;
  }
  EXPECT_EQ(parsed.rows.size() + parsed.bad_rows.size(), sample.rows.size());
  for (const BadRow& bad : parsed.bad_rows) EXPECT_TRUE(sample.records[bad.error.where.line - 1].starts_with(bad.raw));
}

TEST(JsonReader, EveryCutOfAnArrayIsAnError) {
  const std::string array = fmt::format("[{}]", fmt::join(make_sample(3, 3, " ").records, ","));
  for (std::size_t size = 1; size < array.size(); ++size) EXPECT_THROW(parse(array.substr(0, size)), Error) << size;
}

}  // namespace
}  // namespace landfall
