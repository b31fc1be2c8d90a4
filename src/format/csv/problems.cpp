#include "format/csv/problems.h"

#include <fmt/format.h>
#include <simdutf.h>

#include <utility>

#include "base/text.h"
#include "rows/column.h"

namespace landfall::csv {
namespace {

constexpr std::size_t no_field = ~std::size_t{0};
constexpr std::string_view quote_remedies =
    R"(If quotes in this file are escaped with a backslash, set read.escape to "\". If they are ordinary characters, )"
    R"(set read.quote to "".)";

Error bad_file(std::string code, std::string cause, std::string remedy, Location where) {
  return {Fault::bad_file, std::move(code), std::move(cause), std::move(remedy), std::move(where)};
}

Error unclosed_quote(const Passage& passage, std::size_t offset, std::size_t field, std::string_view how) {
  return bad_file("csv.unclosed_quote",
                  fmt::format("The quote that opens {} is {}.", excerpt(passage.text.substr(offset + 1, 256), 40), how),
                  fmt::format("Check whether the file was cut short, or close the quote. {}", quote_remedies),
                  passage.locate(offset, field));
}

}  // namespace

Location Passage::locate(std::size_t offset, std::size_t field) const {
  return {.line = first_line + layout.dialect.count_lines(text.substr(0, offset)),
          .column = layout.names && field < layout.names->size() ? (*layout.names)[field] : ""};
}

Error flawed_row(const Passage& passage, const RawRow& row, std::size_t row_start) {
  const std::size_t opening = row.flaw_offset - row_start;
  if (row.flaw != Flaw::text_after_quote) {
    return unclosed_quote(passage, opening, row.flawed_field,
                          row.flaw == Flaw::unclosed_quote
                              ? "not closed before the end of the file"
                              : "not closed: the next quote is on a later line, and does not end a field");
  }
  return bad_file("csv.text_after_quote",
                  fmt::format("A quoted field goes on after its closing quote, in {}.",
                              excerpt(passage.text.substr(opening, row.end - row.flaw_offset))),
                  fmt::format("A quote inside quotes must be doubled. {}", quote_remedies),
                  passage.locate(opening, row.flawed_field));
}

Error ragged_row(const Passage& passage, std::size_t fields) {
  const Layout& layout = passage.layout;
  const std::string delimiter = excerpt(layout.dialect.delimiter);
  const std::string advice =
      fields > layout.fields
          ? fmt::format(
                "Quote values that hold {}, or set read.delimiter if that is not the delimiter. If a title "
                "was taken for the header, set read.skip_rows.",
                delimiter)
          : "Check whether the file was cut short. If this is a footer, set read.skip_footer.";
  return bad_file("csv.ragged_row",
                  fmt::format("The row {} has {}, but {} expected.", excerpt(passage.text), counted(fields, "field"),
                              layout.fields == 1 ? "1 is" : fmt::format("{} are", layout.fields)),
                  advice + " To load the other rows, set read.max_bad_rows.", passage.locate(0, no_field));
}

Error value_without_column(const Passage& passage, std::string_view value) {
  return bad_file("csv.ragged_row", fmt::format("The value {} lies beyond the last named column.", excerpt(value)),
                  "Name its column in the header, or give all names in read.names. To load the other rows, set "
                  "read.max_bad_rows.",
                  passage.locate(0, no_field));
}

Error too_many_columns(std::uint64_t line) {
  return bad_file("csv.too_many_columns", fmt::format("The row has more than {}.", counted(most_columns, "column")),
                  "If this is many rows run together, set read.row_delimiter. Otherwise split the file by columns.",
                  {.line = line});
}

Error endless_head_or_foot(std::uint64_t line) {
  return bad_file("csv.no_row_found",
                  fmt::format("The {} from here on hold only blank lines or the footer.", human_bytes(most_row_bytes)),
                  "Check the file, and that read.skip_footer is no more than the lines of its footer.", {.line = line});
}

void check_utf8(const Passage& passage) {
  const simdutf::result result = simdutf::validate_utf8_with_errors(passage.text.data(), passage.text.size());
  if (result.error == simdutf::SUCCESS) return;
  const std::size_t offset = result.count;
  RowParser parser(passage.layout.dialect, passage.text.substr(0, offset), 0);
  std::size_t start = 0;
  RawRow row = parser.parse(start);
  for (; row.terminated(); row = parser.parse(start)) start = row.next;
  throw bad_file(
      "csv.bad_utf8",
      fmt::format("The byte 0x{:02X} is not valid UTF-8, in {}.", static_cast<unsigned char>(passage.text[offset]),
                  excerpt(passage.text.substr(start, offset + 1 - start))),
      R"(Set read.encoding to the file's encoding, such as "windows-1252" or "gbk".)",
      passage.locate(offset, row.fields - 1));
}

void check_row_size(const Passage& passage) {
  RowParser parser(passage.layout.dialect, passage.text, most_columns);
  const RawRow row = parser.parse(0);
  if (row.flaw == Flaw::runaway_quote) throw flawed_row(passage, row, 0);
  for (std::size_t index = 0; const RawField& field : parser.fields()) {
    if (field.size > most_field_bytes) {
      const std::string limit = human_bytes(most_field_bytes);
      if (row.flaw == Flaw::unclosed_quote && row.flawed_field == index) {
        throw unclosed_quote(passage, row.flaw_offset, index,
                             fmt::format("not closed within {}, the limit for a field", limit));
      }
      throw bad_file("csv.field_too_long", fmt::format("The field is longer than the limit of {}.", limit),
                     "Check read.delimiter and read.row_delimiter, or deliver such values as files of their own.",
                     passage.locate(field.offset, index));
    }
    ++index;
  }
  if (row.end > most_row_bytes) {
    throw bad_file("csv.row_too_long",
                   fmt::format("The row is longer than the limit of {}.", human_bytes(most_row_bytes)),
                   "If this is many rows run together, set read.row_delimiter.", passage.locate(0, no_field));
  }
}

}  // namespace landfall::csv
