#include "format/header.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <functional>
#include <string_view>

#include "base/text.h"

namespace landfall {
namespace {

using Rows = std::span<const SampleRow>;

/// What a cell resembles: just enough to tell names from values, and no verdict on its type.
enum class Look { blank, word, year, number, date, truth, address };

bool is_digit(char c) { return c >= '0' && c <= '9'; }

Look look_of(std::string_view cell) {
  cell = trim(cell);
  if (cell.empty()) return Look::blank;
  if (cell == "true" || cell == "false" || cell == "TRUE" || cell == "FALSE") return Look::truth;
  if (const auto at = cell.find('@'); at != 0 && cell.find('.', at) != cell.npos && !cell.contains(' ')) {
    return Look::address;
  }
  if (std::ranges::none_of(cell, is_digit)) return Look::word;
  if (const auto year = parse_unsigned(cell); year && *year >= 1900 && *year <= 2100) return Look::year;
  if (cell.find_first_not_of("0123456789+-.,$% ") == cell.npos && cell.find('-', 1) == cell.npos) return Look::number;
  const bool dated = is_digit(cell[0]) && cell.size() >= 7 && cell.find_first_not_of("0123456789+-./: TZ") == cell.npos;
  return dated ? Look::date : Look::word;
}

bool is_filled(std::string_view cell) { return !trim(cell).empty(); }
std::size_t filled(const SampleRow& row) { return std::ranges::count_if(row.cells, is_filled); }

/// The count of cells up to the last filled one.
std::size_t extent(const SampleRow& row) {
  return row.cells.rend() - std::find_if(row.cells.rbegin(), row.cells.rend(), is_filled);
}

bool is_comment(const SampleRow& row) {
  return !row.cells.empty() && (row.cells[0].starts_with('#') || row.cells[0].starts_with("```"));
}

std::string shown(const SampleRow& row) {
  return excerpt(fmt::to_string(fmt::join(std::span(row.cells).first(extent(row)), ", ")));
}

/// How the cells of a row compare with the columns under them.
struct Contrast {
  std::size_t unlike = 0;              ///< Such as a word above numbers.
  std::size_t alike = 0;               ///< Such as a number above numbers. Words above words say nothing.
  std::size_t numbers_over_words = 0;  ///< Of `unlike`. Data has these too, above an "n/a".

  bool shows_names() const { return unlike > alike; }
  bool shows_data() const { return alike > 0 && !shows_names(); }
};

Contrast contrast(const SampleRow& row, Rows below) {
  const auto is_year = [](const std::string& cell) { return look_of(cell) == Look::year; };
  const bool years_are_names = std::ranges::count_if(row.cells, is_year) > 1;
  const auto family = [&](Look look) { return look == Look::year && !years_are_names ? Look::number : look; };
  Contrast result;
  for (std::size_t column = 0; column < row.cells.size(); ++column) {
    const Look own = family(look_of(row.cells[column]));
    if (own == Look::blank) continue;
    std::size_t others = 0;
    std::size_t words = 0;
    bool repeats = false;
    for (const SampleRow& other : below) {
      const Look look = column < other.cells.size() ? family(look_of(other.cells[column])) : Look::blank;
      repeats = look == own || (own == Look::number && look == Look::year);
      if (repeats) break;
      if (look != Look::blank) ++others;
      if (look == Look::word) ++words;
    }
    if (!repeats && others > 0) {
      ++result.unlike;
      if (own == Look::number && words == others) ++result.numbers_over_words;
    } else if (own != Look::word && (repeats || own != Look::year)) {
      ++result.alike;
    }
  }
  return result;
}

bool has_only_words(const SampleRow& row) {
  return std::ranges::all_of(row.cells, [](const std::string& cell) { return look_of(cell) <= Look::word; });
}

bool means_no_value(std::string_view cell) {
  constexpr std::array<std::string_view, 8> no_value{"na", "n/a", "#n/a", "nan", "null", "none", "\\n", "-"};
  return std::ranges::contains(no_value, ascii_lower(cell));
}

/// The columns of `first`, without those at the right edge that are empty all the way down.
std::size_t used_width(const SampleRow& first, Rows below) {
  std::size_t width = extent(first);
  for (const SampleRow& row : below) width = std::max(width, std::min(extent(row), first.cells.size()));
  return width;
}

Error unclear_title(const SampleRow& first, const SampleRow& later) {
  return {
      Fault::bad_file,
      "header.unclear",
      fmt::format("Either this line, {}, or line {}, {}, could be the header.", shown(first), later.line, shown(later)),
      fmt::format("Set read.skip_rows to {} if it is line {}, or to {} if it is this one.", later.line - 1, later.line,
                  first.line - 1),
      {.line = first.line}};
}

/// Whether a row that looks like a comment or a title names every column, as "#name,city" and ",value" do.
bool is_slight_header(const SampleRow& row, const SampleRow& next, std::size_t widest) {
  if (is_comment(row)) return filled(row) >= std::max<std::size_t>(widest, 2) && extent(row) <= next.cells.size();
  return widest == 2 && extent(row) == 2 && extent(next) == 2 && !is_filled(row.cells[0]);
}

/// Whether a row above `wider` could be a header that leaves columns out, and is no sentence or "label:" with a value.
bool may_be_short_header(const SampleRow& row, const SampleRow& wider) {
  const auto is_spaced = [](const SampleRow& one) {
    return std::ranges::any_of(one.cells, [](const std::string& cell) { return cell.starts_with(' '); });
  };
  const auto is_name = [](const std::string& cell) { return look_of(cell) <= Look::year && !cell.contains(':'); };
  return filled(row) >= 2 && !is_comment(row) && std::ranges::all_of(row.cells, is_name) &&
         (!is_spaced(row) || is_spaced(wider));
}

/// Whether a row has a cell that names seldom are: a number, a value like those below, "n/a", or the same text as one
/// below.
bool has_sign_of_data(const SampleRow& row, Rows below) {
  for (std::size_t column = 0; column < row.cells.size(); ++column) {
    const std::string& cell = row.cells[column];
    const auto repeats = [&](const SampleRow& other) {
      return column < other.cells.size() && other.cells[column] == cell && other.cells != row.cells;
    };
    if (!is_filled(cell)) continue;
    if (look_of(cell) == Look::number || means_no_value(cell) || std::ranges::any_of(below, repeats)) return true;
  }
  return contrast(row, below).alike > 0;
}

/// Throws unless `names` makes a better header than any row above it. Taking data for the header would lose that row.
void check_title(Rows above, const SampleRow& names, Rows below) {
  const Contrast found = contrast(names, below);
  const bool leaves_unnamed = used_width(names, below) > extent(names);
  const auto rival = std::ranges::find_if(above, [&](auto& row) { return may_be_short_header(row, names); });
  if (rival != above.end()) {
    // Several rows of a label and a value are export details.
    const bool is_lone = std::ranges::count_if(above, [](auto& row) { return filled(row) >= 2; }) == 1;
    if (leaves_unnamed || has_sign_of_data(names, below) || (is_lone && !found.shows_names())) {
      throw unclear_title(*rival, names);
    }
  }
  const bool is_set_apart = filled(above.back()) == 0 || is_comment(above.back());
  const bool is_proven = found.unlike - found.numbers_over_words > found.alike;
  if (!is_proven && (leaves_unnamed || !is_set_apart)) throw unclear_title(above.front(), names);
}

/// The index of the header among rows that start with a filled one.
std::size_t pass_title(Rows rows) {
  std::size_t widest = 0;
  for (const SampleRow& row : rows) widest = std::max(widest, is_comment(row) ? 0 : filled(row));
  const auto is_blank = [](const SampleRow& row) { return filled(row) == 0; };
  const auto gap = std::ranges::find_if(rows, is_blank);
  const auto is_slight = [&](const SampleRow& row) {
    const bool narrow_above_gap = gap != rows.end() && row.line < gap->line && extent(row) < widest;
    return filled(row) * 2 <= widest || is_comment(row) || narrow_above_gap;
  };

  std::size_t at = std::ranges::find_if_not(rows, is_slight) - rows.begin();
  // In a single column only a gap sets a title apart.
  const bool lone_gap = at == 0 && widest == 1 && rows.size() > 1 && is_blank(rows[1]);
  if (lone_gap) at = std::ranges::find_if_not(rows.subspan(1), is_blank) - rows.begin();
  if (at == 0 || at == rows.size()) return 0;

  const Rows above = rows.first(at);
  const Rows below = rows.subspan(at + 1);
  const Contrast found = contrast(rows[at], below);
  const bool commented = std::ranges::all_of(above, [&](auto& row) { return is_comment(row) || is_blank(row); });
  if (is_slight_header(above.back(), rows[at], widest) && (commented || at == 1)) {
    const bool is_words = has_only_words(rows[at]);
    if (found.shows_names() && is_words && above.back().cells[0].starts_with("# ")) return at;
    if (found.shows_names() || (is_words && at > 1)) throw unclear_title(above.back(), rows[at]);
    return at - 1;
  }
  if (!found.shows_names() && !has_only_words(rows[at])) return 0;
  if (lone_gap) {
    if (found.shows_names()) throw unclear_title(rows[0], rows[at]);
    return 0;
  }
  const bool set_apart = is_blank(above.back()) || (commented && filled(above.back()) != filled(rows[at]));
  if (commented && (set_apart || found.shows_names())) {
    check_title(above, rows[at], below);
    return at;
  }
  if (commented && above.size() == 1) return 0;  // A header that starts with "#".

  // A few wide rows in a narrow table are ragged or well filled, and what precedes them is data.
  const auto fits_first = [&](const SampleRow& row) { return !is_blank(row) && extent(row) <= extent(rows[0]); };
  const auto is_wider = [&](const SampleRow& row) { return extent(row) > extent(rows[0]); };
  const bool narrow_table = extent(rows[0]) < extent(rows[at]) &&
                            std::ranges::count_if(below, fits_first) > std::ranges::count_if(below, is_wider);
  if (narrow_table || (below.empty() && !set_apart)) return 0;
  constexpr std::size_t longest_title = 20;
  const bool above_is_table = at > longest_title || (std::ranges::count_if(above, std::not_fn(is_blank)) > 2 &&
                                                     contrast(rows[0], above.subspan(1)).shows_names());
  if ((!set_apart && !found.shows_names()) || above_is_table) throw unclear_title(rows[0], rows[at]);
  check_title(above, rows[at], below);
  return at;
}

void check_not_data(const SampleRow& row, Rows below) {
  if (has_only_words(row) || !contrast(row, below).shows_data()) return;
  throw Error(Fault::bad_file, "header.looks_like_data",
              fmt::format("The first row, {}, looks like data rather than column names.", shown(row)),
              "Set read.header to true if these are the names. If they are data, set it to false or give read.names.",
              {.line = row.line});
}

/// Such as ",kg,EUR" under "id,weight,price", which would turn those columns into text.
void check_not_units(Rows rows, const ReadOptions& options) {
  if (rows.size() < 3 || rows[0].cells.size() < 2 || filled(rows[0]) == 0 || !may_start_units(rows[0].cells[0])) return;
  for (std::size_t column = 0; const std::string& cell : rows[0].cells) {
    const auto holds = [&, at = column++](std::initializer_list<Look> looks) {
      return std::ranges::count_if(rows.subspan(1), [&](const SampleRow& row) {
        return at < row.cells.size() && std::ranges::contains(looks, look_of(row.cells[at]));
      });
    };
    if (!is_filled(cell)) continue;
    if (look_of(cell) != Look::word || holds({Look::word}) > 0 || holds({Look::number, Look::year, Look::date}) < 2 ||
        means_no_value(cell) || std::ranges::contains(options.null_values, cell)) {
      return;
    }
  }
  throw Error(Fault::bad_file, "header.looks_like_units",
              fmt::format("The row under the header, {}, looks like units rather than data.", shown(rows[0])),
              fmt::format("To leave it out, set read.skip_rows to {} and give the columns in read.names. If it is "
                          "data, set read.header to true.",
                          rows[0].line),
              {.line = rows[0].line});
}

bool is_totals_label(std::string_view cell) {
  constexpr std::array<std::string_view, 10> labels{"total",  "totals", "grand total", "sum",  "summe",
                                                    "gesamt", "totaal", "totale",      "合计", "总计"};
  cell = trim(cell);
  return std::ranges::contains(labels, ascii_lower(cell.substr(0, cell.size() - cell.ends_with(':'))));
}

}  // namespace

bool is_surely_a_name(std::string_view cell) {
  return !cell.starts_with(' ') && !cell.starts_with('#') && !cell.starts_with('`') && look_of(cell) == Look::word;
}

bool may_start_units(std::string_view cell) { return !is_filled(cell) || cell[0] == '(' || cell[0] == '['; }

bool looks_like_totals(const SampleRow& last, const SampleRow& previous) {
  const auto label = std::ranges::find_if(last.cells, is_filled);
  if (label == last.cells.end() || !is_totals_label(*label) || filled(last) < 2) return false;
  const auto is_figure = [](const std::string& cell) {
    const Look look = look_of(cell);
    return look == Look::blank || look == Look::number || look == Look::year;
  };
  return std::all_of(label + 1, last.cells.end(), is_figure) && std::ranges::none_of(previous.cells, is_totals_label);
}

Error unclear_footer(const SampleRow& last) {
  return {Fault::bad_file,
          "footer.looks_like_totals",
          fmt::format("The last row, {}, looks like totals rather than data.", shown(last)),
          "Set read.skip_footer to 1 to leave it out, or to 0 if it is data.",
          {.line = last.line}};
}

Header find_header(Rows sample, const ReadOptions& options) {
  Header header{.names = options.names};
  const std::size_t start = std::ranges::find_if(sample, [](auto& row) { return filled(row) > 0; }) - sample.begin();
  const Rows rows = sample.subspan(start);
  if (!options.header.value_or(options.names.empty())) {
    if (!header.names.empty() || rows.empty()) return header;
    for (std::size_t column = 1; column <= rows[0].cells.size(); ++column) {
      header.names.push_back(fmt::format("column_{}", column));
    }
    return header;
  }
  if (rows.empty()) return {.names = options.names, .rows = sample.size()};

  const std::size_t at = options.skip_rows ? 0 : pass_title(rows);
  const SampleRow& names = rows[at];
  const Rows below = rows.subspan(at + 1);
  header.rows = start + at + 1;
  if (at > 0) {
    header.notices.push_back({"header.title_skipped", fmt::format("Skipped {} above the header as a title; "
                                                                  "read.skip_rows says otherwise.",
                                                                  counted(names.line - 1, "line"))});
  }
  if (!options.header) {
    check_not_data(names, below);
    check_not_units(below, options);
  }

  const std::size_t width = used_width(names, below);
  if (options.names.empty()) {
    header.names.assign(names.cells.begin(), names.cells.begin() + static_cast<std::ptrdiff_t>(width));
  } else if (options.names.size() < extent(names) || options.names.size() > names.cells.size()) {
    throw Error(Fault::bad_file, "header.names_differ",
                fmt::format("The header has {}, but read.names has {}.", counted(width, "column"),
                            counted(options.names.size(), "name")),
                "Give one name for each column, or leave out read.names to use the header's.", {.line = names.line});
  }
  return header;
}

}  // namespace landfall
