#include "format/csv/row_parser.h"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <string>

namespace landfall::csv {
namespace {

/// With control characters, the bytes that a plain cell lacks.
constexpr std::string_view not_plain = ",\"\\";

std::string with(std::string_view bytes, std::initializer_list<std::optional<char>> more) {
  std::string all(bytes);
  for (const std::optional<char> byte : more) {
    if (byte) all += *byte;
  }
  return all;
}

std::string_view row_end_starts(const Dialect& dialect) {
  return dialect.row_delimiter.empty() ? "\r\n" : std::string_view(dialect.row_delimiter).substr(0, 1);
}

/// Undoes the backslash escape whose letter `rest` starts with, and returns how much of `rest` it took.
std::size_t undo_backslash(std::string_view rest, char*& out) {
  constexpr std::string_view letters = "nrtbfv";
  constexpr std::string_view controls = "\n\r\t\b\f\v";
  if (const std::size_t index = letters.find(rest[0]); index != letters.npos) {
    *out++ = controls[index];
    return 1;
  }
  if (rest[0] == 'x' && rest.size() >= 3) {
    unsigned code = 0;
    const char* digits = rest.data() + 1;
    if (std::from_chars(digits, digits + 2, code, 16).ptr == digits + 2 && code < 0x80) {
      *out++ = static_cast<char>(code);
      return 3;
    }
  }
  // Before any other letter or digit it escapes nothing, as in C:\data, and dropping it would change the value.
  if (std::isalnum(static_cast<unsigned char>(rest[0])) != 0) *out++ = '\\';
  *out++ = rest[0];
  return 1;
}

}  // namespace

RowParser::RowParser(const Dialect& dialect, std::string_view text, std::size_t kept_fields)
    : dialect_(dialect),
      begin_(text.data()),
      end_(text.data() + text.size()),
      bare_stops_(with(not_plain, {dialect.delimiter[0], row_end_starts(dialect)[0], dialect.escape}), ' '),
      quoted_stops_(with(not_plain, {dialect.quote, dialect.escape}), ' '),
      row_stops_(with(row_end_starts(dialect), {dialect.quote, dialect.escape}), 0),
      delimiters_overlap_(dialect.delimiter.find_first_of(row_end_starts(dialect)) != std::string::npos ||
                          (dialect.skips_spaces && dialect.row_delimiter.starts_with(' '))),
      most_kept_(kept_fields) {}

HWY_INLINE RowParser::Boundary RowParser::boundary_at(const char* at) const {
  const std::string_view rest(at, end_);
  if (rest.empty()) return {0, true};
  const std::string& delimiter = dialect_.delimiter;
  const auto same = [](char a, char b) { return a == b; };  // Keeps the comparison inline, where memcmp is a call.
  const bool divides = rest.size() >= delimiter.size() && std::equal(delimiter.begin(), delimiter.end(), at, same);
  if (divides && !delimiters_overlap_) return {delimiter.size(), false};
  const std::size_t row_end = dialect_.row_end_size(rest);
  if (divides && delimiter.size() > row_end) return {delimiter.size(), false};
  return {row_end, row_end > 0};
}

HWY_INLINE const char* RowParser::read_bare(const char* at, RawField& field, Boundary& boundary) const {
  while (true) {
    at = bare_stops_.find(at, end_);
    boundary = boundary_at(at);
    if (boundary.size > 0 || boundary.ends_row) break;
    field.plain = false;
    const char byte = *at++;
    if (byte == dialect_.escape && at < end_) {
      field.escaped = true;
      at += std::string_view(at, end_).starts_with("\r\n") ? 2 : 1;
    }
  }
  field.size = static_cast<std::uint32_t>(at - begin_) - field.offset;
  return at;
}

const char* RowParser::closing_quote(const char* at, RawField& field) const {
  while ((at = quoted_stops_.find(at, end_)) < end_) {
    const bool is_quote = *at == dialect_.quote;
    const bool has_next = at + 1 < end_;
    if (is_quote && !(has_next && at[1] == *at)) break;
    const bool escapes = has_next && (is_quote || *at == dialect_.escape);
    field.plain = false;
    field.escaped |= escapes;
    at += escapes ? 2 : 1;
  }
  return at;
}

const char* RowParser::read_quoted(const char* opening, RawField& field, Boundary& boundary, RawRow& row) const {
  const auto blame = [&](Flaw flaw) {
    if (flaw <= row.flaw) return;
    row.flaw = flaw;
    row.flawed_field = row.fields;
    row.flaw_offset = opening - begin_;
  };
  const RawField bare = field;
  const char* closing = closing_quote(opening + 1, field);
  field.quoted = true;
  ++field.offset;
  field.size = static_cast<std::uint32_t>(closing - opening - 1);
  if (closing == end_) {
    blame(Flaw::unclosed_quote);
    boundary = {0, true};
    return end_;
  }
  for (const char* after = closing + 1;; ++after) {
    boundary = boundary_at(after);
    if (boundary.size > 0 || boundary.ends_row) return after;
    if (*after != ' ') break;
  }

  // A bare field may merely start with a quotation, as in `"Heroes" on vinyl`, if the quotes hide no boundary.
  const std::string_view inside = spelling(field);
  field = bare;
  field.plain = false;
  field.escaped = dialect_.escape.has_value();
  const char* end = read_bare(closing + 1, field, boundary);
  if (dialect_.second_line(inside) != inside.npos) {
    blame(Flaw::runaway_quote);
  } else if (inside.contains(dialect_.delimiter) || end[-1] == dialect_.quote) {
    blame(Flaw::text_after_quote);
  }
  return end;
}

RawRow RowParser::parse(std::size_t start) {
  RawRow row;
  Boundary boundary;
  const char* at = begin_ + start;
  while (true) {
    RawField field{.offset = static_cast<std::uint32_t>(at - begin_)};
    at = at < end_ && *at == dialect_.quote ? read_quoted(at, field, boundary, row) : read_bare(at, field, boundary);
    if (row.fields < fields_.size()) {
      fields_[row.fields] = field;
    } else if (row.fields < most_kept_) {
      fields_.push_back(field);
    }
    ++row.fields;
    if (boundary.ends_row) break;
    at += boundary.size;
    while (dialect_.skips_spaces && at < end_ && *at == ' ') ++at;
  }
  kept_ = std::min(row.fields, most_kept_);
  row.end = at - begin_;
  row.next = row.end + boundary.size;
  return row;
}

RawRow RowParser::skip(std::size_t start) {
  if (!delimiters_overlap_) {
    const char* stop = row_stops_.find(begin_ + start, end_);
    if (const std::size_t size = dialect_.row_end_size({stop, end_}); size > 0 && *stop != dialect_.quote) {
      const std::size_t end = stop - begin_;
      return {.end = end, .next = end + size};
    }
  }
  return parse(start);
}

std::size_t RowParser::unescape(const RawField& field, char* out) const {
  const char* const start = out;
  const std::string_view text = spelling(field);
  for (std::size_t at = 0; at < text.size();) {
    const char byte = text[at++];
    if (at == text.size() || !(byte == dialect_.escape || (field.quoted && byte == dialect_.quote))) {
      *out++ = byte;
    } else if (byte == '\\' && byte == dialect_.escape) {
      at += undo_backslash(text.substr(at), out);
    } else {
      *out++ = text[at++];
    }
  }
  return out - start;
}

}  // namespace landfall::csv
