#include "format/csv/field_writer.h"

#include <fmt/format.h>

#include <cctype>
#include <utility>

#include "base/error.h"
#include "base/text.h"

namespace landfall::csv {
namespace {

bool is_control(char byte) { return static_cast<unsigned char>(byte) < ' '; }

std::string_view first_character(std::string_view text) {
  std::size_t size = 1;
  while (size < text.size() && (text[size] & 0xC0) == 0x80) ++size;
  return text.substr(0, size);
}

char* put_escape(char* out, char byte) {
  *out++ = '\\';
  if (const std::size_t index = std::string_view("\n\r\t").find(byte); index != std::string_view::npos) {
    *out++ = "nrt"[index];
  } else if (is_control(byte) || std::isalnum(static_cast<unsigned char>(byte)) != 0) {
    out = fmt::format_to(out, "x{:02x}", static_cast<int>(byte));
  } else {
    *out++ = byte;
  }
  return out;
}

Error clash(std::string cause, std::string remedy) {
  return {Fault::usage, "write.options_clash", std::move(cause), std::move(remedy)};
}

WriteOptions checked(const WriteOptions& options) {
  const std::string& delimiter = options.delimiter;
  const std::string& row_end = options.row_delimiter;
  // Rows that end in "|\n" are common, and safe since no bare value starts with a line end.
  const auto is_line_end = [](char byte) { return byte == '\n' || byte == '\r'; };
  if (delimiter.empty() || row_end.empty() || delimiter.starts_with(row_end) ||
      (row_end.starts_with(delimiter) && !is_line_end(row_end[delimiter.size()]))) {
    throw clash(fmt::format("The delimiter {} and the row delimiter {} could not be told apart.", excerpt(delimiter),
                            excerpt(row_end)),
                "Change write.delimiter or write.row_delimiter so that neither starts with the other.");
  }
  const std::string reserved = options.quote + (options.escape_controls ? "\\" : "");
  if ((delimiter + row_end).find_first_of(reserved) != std::string::npos || reserved == "\\\\") {
    throw clash("A delimiter holds the quote or the backslash that protects values, or those two are the same.",
                "Change write.delimiter, write.row_delimiter or write.quote.");
  }
  return options;
}

}  // namespace

FieldWriter::FieldWriter(const WriteOptions& options)
    : options_(checked(options)),
      specials_(options.delimiter.substr(0, 1) + options.row_delimiter[0] + options.quote +
                    (options.escape_controls ? "\\" : ""),
                ' ') {
  const std::string_view word = null_word();
  const bool escapes_delimiter = options.escape_controls && word.ends_with('\\');
  if (runs_into_delimiter(word) || word.find_first_of("\r\n") != word.npos || escapes_delimiter ||
      (!options.quote.empty() && word.starts_with(options.quote))) {
    throw clash(fmt::format("The null value {} would not be read back as one bare field.", excerpt(word)),
                "Set write.null_value to a word without delimiters, line ends or quotes.");
  }
}

/// Whether a reader would find a delimiter that starts within the value, as "|@" followed by "|@|" has one.
bool FieldWriter::runs_into_delimiter(std::string_view value) const {
  for (const std::string_view found : {std::string_view(options_.delimiter), {options_.row_delimiter}}) {
    if (value.contains(found)) return true;
    for (std::size_t inside = 1; inside < found.size(); ++inside) {
      if (!value.ends_with(found.substr(0, inside))) continue;
      const std::string_view rest = found.substr(inside);
      for (const std::string_view next : {std::string_view(options_.delimiter), {options_.row_delimiter}}) {
        if (next.starts_with(rest) || rest.starts_with(next)) return true;
      }
    }
  }
  return false;
}

bool FieldWriter::needs_quotes(std::string_view value) const {
  const char* const end = value.data() + value.size();
  bool may_delimit = false;
  for (const char* at = value.data(); (at = specials_.find(at, end)) != end; ++at) {
    if (*at == '\n' || *at == '\r' || (!options_.quote.empty() && *at == options_.quote[0])) return true;
    if (*at == options_.delimiter[0] && options_.delimiter.size() == 1) return true;
    may_delimit |= *at == options_.delimiter[0] || *at == options_.row_delimiter[0];
  }
  return may_delimit && runs_into_delimiter(value);
}

char* FieldWriter::write_quoted(char* out, std::string_view value) const {
  const char quote = options_.quote[0];
  *out++ = quote;
  for (std::size_t found = 0; (found = value.find(quote)) != value.npos; value.remove_prefix(found + 1)) {
    out = put_padded(out, value.substr(0, found + 1));
    *out++ = quote;
  }
  out = put_padded(out, value);
  *out++ = quote;
  return out;
}

char* FieldWriter::write_escaped(char* out, std::string_view value, bool escape_first) const {
  const char* at = value.data();
  const char* const end = at + value.size();
  if (escape_first || (!options_.quote.empty() && *at == options_.quote[0])) out = put_escape(out, *at++);
  while (true) {
    const char* special = specials_.find(at, end);
    out = put_padded(out, {at, special});
    if (special == end) return out;
    const std::string_view rest(special, end);
    if (is_control(*special) || *special == '\\' || rest.starts_with(first_character(options_.delimiter)) ||
        rest.starts_with(first_character(options_.row_delimiter))) {
      out = put_escape(out, *special);
    } else {
      *out++ = *special;
    }
    at = special + 1;
  }
}

char* FieldWriter::write(char* out, std::string_view value, bool never_bare) const {
  const bool can_quote = !options_.quote.empty();
  if (value.empty()) {
    if (can_quote) return put(put(out, options_.quote), options_.quote);
    if (options_.null_value) return out;
    throw Error(Fault::bad_file, "write.unwritable_value",
                "An empty string cannot be told from NULL without quotes or a word for NULL.",
                R"(Set write.quote, or write.null_value to a word such as "\N" (or to "" to write both alike).)");
  }
  if (options_.escape_controls) {
    char* end = write_escaped(out, value, never_bare);
    if (std::string_view(out, end) == null_word()) end = write_escaped(out, value, true);
    if (std::string_view(out, end) != null_word()) return end;
  } else if (!never_bare && value != null_word() && !needs_quotes(value)) {
    return put_padded(out, value);
  } else if (can_quote) {
    return write_quoted(out, value);
  }
  const std::string_view reason = needs_quotes(value) && !options_.escape_controls ? "holds a delimiter or a line end"
                                  : never_bare                                     ? "would make a blank row"
                                                                                   : "would be read back as NULL";
  throw Error(Fault::bad_file, "write.unwritable_value",
              fmt::format("The value {} {}, and these settings cannot protect it.", excerpt(value), reason),
              "Set write.quote or write.escape_controls, or choose another write.delimiter or write.null_value.");
}

}  // namespace landfall::csv
