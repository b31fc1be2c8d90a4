#include "store/ftp/listing.h"

#include <re2/re2.h>

#include "base/text.h"

namespace landfall::ftp {

using Kind = Entry::Kind;

std::optional<Instant> parse_time(std::string_view text) {
  using namespace std::chrono;
  text = text.substr(0, text.find('.'));
  const auto digits = parse_unsigned(text);
  if (!digits || text.size() != 14) return std::nullopt;
  const auto pair = [&](std::uint64_t scale) { return static_cast<unsigned>(*digits / scale % 100); };
  const year_month_day date{year(static_cast<int>(*digits / 10'000'000'000)), month(pair(100'000'000)),
                            day(pair(1'000'000))};
  if (!date.ok()) return std::nullopt;
  // Windows dates some files 1601, which an Instant cannot hold.
  if (date.year() < year(1970) || date.year() > year(2200)) return Instant();
  return sys_days(date) + hours(pair(10'000)) + minutes(pair(100)) + seconds(pair(1));
}

std::optional<Entry> parse_mlsd_line(std::string_view line) {
  const std::size_t space = line.find(' ');
  if (space == std::string_view::npos) return std::nullopt;
  // An entry of no stated type gets the closer look that a link does.
  Entry entry{.kind = Kind::link, .name = std::string(line.substr(space + 1))};
  const std::string facts = ascii_lower(line.substr(0, space));
  for (const std::string_view fact : split(facts, ';')) {
    if (!fact.empty() && !fact.contains('=')) return std::nullopt;
    const std::string_view value = fact.substr(fact.find('=') + 1);
    if (fact.starts_with("size=")) entry.size = parse_unsigned(value);
    if (fact.starts_with("modify=")) entry.modified = parse_time(value);
    if (!fact.starts_with("type=") || value.contains("link")) continue;
    entry.kind = value == "file" ? Kind::file : value == "dir" ? Kind::folder : Kind::ignored;
  }
  return entry;
}

std::optional<Entry> parse_list_line(std::string_view line) {
  // Exactly one space comes before a Unix name, which may itself start with more.
  static const RE2 unix_style(
      R"(([-dlbcps])\S{9,10} .*?(\d+) +(?:[^\s\d]+ +\d\d?|\d{4}-\d\d-\d\d) +(?:\d\d?:\d\d|\d{4}) (.+))", RE2::Latin1);
  static const RE2 dos_style(R"(\d+[-/]\d+[-/]\d+ +\d+:\d\d ?(?:[AP]M)? +(?:<(\w+)> +|(\d+) )(.+))", RE2::Latin1);
  static const RE2 total(R"(total \d+\w*)", RE2::Latin1);
  Entry entry;
  std::string type;
  std::string size;
  if (RE2::FullMatch(line, unix_style, &type, &size, &entry.name)) {
    entry.kind = type == "-" ? Kind::file : type == "d" ? Kind::folder : type == "l" ? Kind::link : Kind::ignored;
    if (entry.kind == Kind::link) entry.name = entry.name.substr(0, entry.name.find(" -> "));
  } else if (RE2::FullMatch(line, dos_style, &type, &size, &entry.name)) {
    entry.kind = type.empty() ? Kind::file : type == "DIR" ? Kind::folder : Kind::link;
  } else if (!RE2::FullMatch(line, total)) {
    return std::nullopt;
  }
  entry.size = parse_unsigned(size);
  return entry;
}

}  // namespace landfall::ftp
