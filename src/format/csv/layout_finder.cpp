#include "format/csv/layout_finder.h"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <map>
#include <span>
#include <tuple>
#include <utility>

#include "base/text.h"
#include "format/csv/problems.h"
#include "format/csv/row_parser.h"
#include "format/header.h"
#include "rows/column.h"

namespace landfall::csv {
namespace {

constexpr std::string_view usual_delimiters = ",;\t|\x01";
/// How many rows must match a first row of names for that to be the header without further thought.
constexpr std::size_t matching_rows = 16;
/// Text with very long rows is judged on as many as fit in this.
constexpr std::size_t most_sample_bytes = std::size_t{4} << 20;

struct Head {
  std::string_view text;
  std::uint64_t first_line;
  bool whole;
  const ReadOptions& options;
};

/// The first rows under one dialect. A run of blank rows stands as one.
struct Sample {
  struct Spelling {
    std::size_t start;
    RawRow row;
    bool blank;
    bool spaced;  ///< Each field but the first is empty, quoted, or starts with a space.
  };
  std::vector<SampleRow> rows;
  std::vector<Spelling> spellings;
  bool enough = true;
};

Sample take_sample(const Head& head, const Dialect& dialect) {
  Sample sample;
  RowParser parser(dialect, head.text, most_columns + 1);
  std::uint64_t line = head.first_line;
  std::size_t filled = 0;
  for (std::size_t start = 0; start < head.text.size() && filled < header_sample_rows;) {
    const RawRow row = parser.parse(start);
    if (!head.whole && row.next == head.text.size()) break;
    const bool blank = dialect.is_blank(head.text.substr(start, row.end - start));
    if (blank && !sample.rows.empty() && sample.spellings.back().blank) {
      sample.spellings.back().row = row;
    } else {
      SampleRow& cells = sample.rows.emplace_back(line);
      cells.cells.reserve(parser.fields().size());
      bool spaced = true;
      for (const RawField& field : parser.fields()) {
        std::string& cell = cells.cells.emplace_back(parser.spelling(field));
        spaced &= field.offset == start || field.quoted || cell.empty() || cell[0] == ' ';
        if (field.escaped) cell.resize(parser.unescape(field, cell.data()));
      }
      sample.spellings.emplace_back(start, row, blank, spaced);
      filled += blank ? 0 : 1;
    }
    line += dialect.count_lines(head.text.substr(start, row.next - start));
    start = row.next;
  }
  sample.enough = head.whole || filled >= (head.text.size() < most_sample_bytes ? header_sample_rows : 1);
  return sample;
}

/// The file as one delimiter would have it.
struct Reading {
  FoundLayout found;
  std::optional<Error> objection;
  bool enough = true;
  std::size_t agreeing_rows = 0;  ///< Data rows of the sample that have the expected count of fields.

  std::size_t fields() const { return found.layout.fields; }
  const std::string& delimiter() const { return found.layout.dialect.delimiter; }
};

/// The count of fields that most filled rows have, and how many have it.
std::pair<std::size_t, std::size_t> usual_fields(std::span<const Sample::Spelling> rows) {
  std::map<std::size_t, std::size_t> tally;
  for (const Sample::Spelling& spelling : rows) tally[spelling.row.fields] += spelling.blank ? 0 : 1;
  std::pair<std::size_t, std::size_t> usual{0, 0};
  for (const auto& entry : tally) {
    if (entry.second > 0 && entry.second >= usual.second) usual = entry;
  }
  return usual;
}

/// Rows may differ from the header in trailing delimiters, but only if nearly all do: in a lone row, a surplus empty
/// field is more likely a value that was split in two.
std::size_t expected_fields(const Sample& sample, const Header& header, bool has_header) {
  const std::size_t width = header.names.size();
  const std::size_t spelled = has_header && header.rows > 0 ? sample.spellings[header.rows - 1].row.fields : width;
  const auto [usual, _] = usual_fields(std::span(sample.spellings).subspan(header.rows));
  std::size_t filled = 0;
  std::size_t padded = 0;
  for (std::size_t index = header.rows; index < sample.rows.size(); ++index) {
    if (sample.spellings[index].blank) continue;
    const std::span cells = sample.rows[index].cells;
    ++filled;
    padded += cells.size() == usual && usual >= width && std::ranges::all_of(cells.subspan(width), &std::string::empty);
  }
  return padded * 4 > filled * 3 ? usual : std::max(spelled, width);
}

void read_header(const Head& head, const Sample& sample, FoundLayout& found) {
  const bool has_header = head.options.header.value_or(head.options.names.empty());
  Header header = find_header(sample.rows, head.options);
  Layout& layout = found.layout;
  for (std::size_t index = 0; index < header.rows; ++index) {
    const Sample::Spelling& spelling = sample.spellings[index];
    const Passage passage{layout, head.text.substr(spelling.start, spelling.row.end - spelling.start),
                          sample.rows[index].line};
    if (passage.text.size() > most_field_bytes) check_row_size(passage);
    if (spelling.row.flaw > (index + 1 == header.rows ? Flaw::none : Flaw::text_after_quote)) {
      throw flawed_row(passage, spelling.row, spelling.start);
    }
    found.data_start = spelling.row.next;
  }
  layout.fields = expected_fields(sample, header, has_header);
  if (layout.fields > most_columns) {
    throw too_many_columns(header.rows > 0 ? sample.rows[header.rows - 1].line : head.first_line);
  }
  found.notices = std::move(header.notices);
  if (layout.fields > header.names.size()) {
    found.notices.push_back({"csv.trailing_delimiters", "Rows end in a delimiter, which was not taken for a column."});
  }
  layout.names = std::make_shared<const std::vector<std::string>>(std::move(header.names));
}

/// Whether the header and all rows are typed as `a, b, c`.
bool is_spaced(const Sample& sample, std::size_t data_start) {
  const auto first = std::ranges::find_if(sample.spellings, [&](auto& one) { return one.row.next >= data_start; });
  if (first == sample.spellings.end() ||
      !std::all_of(first, sample.spellings.end(), std::mem_fn(&Sample::Spelling::spaced))) {
    return false;
  }
  const std::vector<std::string>& cells = sample.rows[first - sample.spellings.begin()].cells;
  return std::any_of(cells.begin() + 1, cells.end(), [](auto& cell) { return cell.size() > 1 && cell[0] == ' '; });
}

Reading try_dialect(const Head& head, const Dialect& dialect) {
  const Sample sample = take_sample(head, dialect);
  Reading reading{.found = {.layout = {.dialect = dialect}}, .enough = sample.enough};
  if (!sample.enough) return reading;
  try {
    read_header(head, sample, reading.found);
  } catch (const Error& error) {
    reading.objection = error;
    std::tie(reading.found.layout.fields, reading.agreeing_rows) = usual_fields(sample.spellings);
    reading.agreeing_rows -= reading.agreeing_rows > 0 ? 1 : 0;
    return reading;
  }
  if (head.options.delimiter.empty() && !dialect.skips_spaces && is_spaced(sample, reading.found.data_start)) {
    Dialect spaced = dialect;
    spaced.skips_spaces = true;
    reading = try_dialect(head, spaced);
    reading.found.notices.push_back(
        {"csv.spaces_skipped", "Skipped the spaces that follow every delimiter; set read.delimiter to keep them."});
    return reading;
  }
  reading.agreeing_rows = std::ranges::count_if(sample.spellings, [&](const Sample::Spelling& one) {
    return one.start >= reading.found.data_start && !one.blank && one.row.flaw == Flaw::none &&
           one.row.fields == reading.fields();
  });
  return reading;
}

Reading best_reading(const Head& head) {
  std::vector<Reading> readings;
  bool enough = true;
  for (const char& delimiter : usual_delimiters) {
    if (!head.text.contains(delimiter) || head.options.row_delimiter == std::string_view(&delimiter, 1)) continue;
    Reading reading = try_dialect(head, Dialect(head.options, {&delimiter, 1}));
    enough &= reading.enough;
    if (reading.fields() > 1) readings.push_back(std::move(reading));
  }
  if (readings.empty()) {
    Reading single = try_dialect(head, Dialect(head.options, ","));
    single.enough &= enough;
    return single;
  }

  std::ranges::stable_sort(readings, std::greater(),
                           [](auto& one) { return std::pair(one.agreeing_rows, one.fields()); });
  Reading& best = readings[0];
  // Of two that fit every row alike, one that is twice as frequent is the delimiter and the other punctuation.
  if (readings.size() > 1 && readings[1].agreeing_rows == best.agreeing_rows &&
      best.fields() - 1 < 2 * (readings[1].fields() - 1)) {
    best.objection = Error(
        Fault::bad_file, "csv.unclear_delimiter",
        fmt::format("Both {} and {} could be the delimiter: they give {} and {} columns.", excerpt(best.delimiter()),
                    excerpt(readings[1].delimiter()), best.fields(), readings[1].fields()),
        "Set read.delimiter to the right one.", {.line = head.first_line});
  }
  return std::move(best);
}

/// The usual case, without the cost of a sample: a first row of names, one delimiter, and rows that match.
std::optional<FoundLayout> obvious_layout(const Head& head, std::string_view delimiter) {
  if (!head.options.names.empty() || head.options.header == false) return std::nullopt;
  if (delimiter.empty()) {
    const std::string_view line = head.text.substr(0, Dialect(head.options, ",").second_line(head.text));
    for (const char& usual : usual_delimiters) {
      if (!line.contains(usual)) continue;
      if (!delimiter.empty()) return std::nullopt;
      delimiter = {&usual, 1};
    }
    if (delimiter.empty()) return std::nullopt;
  }
  FoundLayout found{.layout = {.dialect = Dialect(head.options, delimiter)}};
  RowParser parser(found.layout.dialect, head.text, most_columns);
  const RawRow header = parser.parse(0);
  const auto is_cut = [&](const RawRow& row) { return !head.whole && row.next == head.text.size(); };
  if (header.fields < 2 || header.fields > most_columns || header.flaw != Flaw::none || is_cut(header) ||
      header.end > most_field_bytes) {
    return std::nullopt;
  }
  std::vector<std::string> names;
  names.reserve(header.fields);
  for (const RawField& field : parser.fields()) {
    if (field.escaped || !is_surely_a_name(names.emplace_back(parser.spelling(field)))) return std::nullopt;
  }
  for (std::size_t start = header.next, rows = 0; start < head.text.size() && rows < matching_rows; ++rows) {
    const RawRow row = parser.parse(start);
    if (row.fields != header.fields || is_cut(row)) return std::nullopt;
    if (rows == 0 && may_start_units(parser.spelling(parser.fields()[0]))) return std::nullopt;
    start = row.next;
  }
  found.layout.names = std::make_shared<const std::vector<std::string>>(std::move(names));
  found.layout.fields = header.fields;
  found.data_start = header.next;
  return found;
}

/// The delimiter that a first line such as `sep=;` names for Excel.
std::optional<std::string_view> announced_delimiter(std::string_view line) {
  line = line.substr(0, line.find_first_of("\r\n"));
  if (line.size() == 7 && line.front() == '"' && line.back() == '"') line = line.substr(1, 5);
  if (line.size() != 5 || ascii_lower(line.substr(0, 4)) != "sep=") return std::nullopt;
  return line.substr(4);
}

}  // namespace

std::optional<FoundLayout> find_layout(std::string_view text, std::uint64_t first_line, bool whole,
                                       const ReadOptions& options) {
  Head head{text, first_line, whole, options};
  std::string_view delimiter = options.delimiter;
  const Layout unknown{.dialect = Dialect(options, ",")};
  const std::size_t second_line = std::min(unknown.dialect.second_line(text), text.size());
  // Binary files and other encodings are best told so before anything is made of their first line.
  if (whole || second_line < text.size()) check_utf8({unknown, text.substr(0, second_line), first_line});
  const auto announced = announced_delimiter(text.substr(0, std::min<std::size_t>(second_line, 16)));
  if (announced) {
    if (delimiter.empty()) delimiter = *announced;
    head.text.remove_prefix(second_line);
    ++head.first_line;
  }

  std::optional<FoundLayout> found = obvious_layout(head, delimiter);
  if (!found) {
    Reading reading = delimiter.empty() ? best_reading(head) : try_dialect(head, Dialect(options, delimiter));
    if (!reading.enough) return std::nullopt;
    if (reading.objection) throw std::move(*reading.objection);
    found = std::move(reading.found);
  }
  Layout& layout = found->layout;
  check_utf8({{.dialect = layout.dialect}, head.text.substr(0, found->data_start), head.first_line});
  if (announced) {
    found->data_start += second_line;
    found->notices.push_back({"csv.sep_line", "Skipped the \"sep=\" line, which names the delimiter."});
  }
  layout.null_values = options.null_values;
  layout.empty_is_text = layout.dialect.escape && !layout.dialect.quote && !layout.null_values.empty();
  return found;
}

}  // namespace landfall::csv
