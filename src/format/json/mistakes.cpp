#include "format/json/mistakes.h"

#include <fmt/format.h>

#include <string>
#include <utility>

#include "base/text.h"
#include "rows/column.h"

namespace landfall::json {
namespace {

constexpr const char* ask_for_valid = "Ask the sender for valid JSON.";

Error mistake(std::string code, std::string cause, std::string remedy = ask_for_valid) {
  return {Fault::bad_file, std::move(code), std::move(cause), std::move(remedy)};
}

std::string start_of(std::string_view text) {
  text = text.substr(0, 64);
  return excerpt(text.substr(0, text.find_first_of("\r\n")), 40);
}

}  // namespace

Error syntax_error(std::string_view expected, std::string_view found) {
  return mistake("json.syntax", fmt::format("Expected {}, but found {}.", expected, start_of(found)));
}

Error trailing_comma() { return mistake("json.syntax", "A comma comes just before a closing bracket."); }

Error cut_short() {
  return mistake(
      "json.cut", "The file ends before an object or array is closed.",
      "If the file is still being uploaded, the next run takes it. Otherwise ask the sender for a new copy.");
}

Error unfinished_line() { return mistake("json.syntax", "The line ends before its record is closed."); }

Error unclosed_string() {
  return mistake("json.unclosed_string", "A string is not closed before the end of its line.",
                 R"(Ask the sender to write a quote inside a string as \" and a line break as \n.)");
}

Error invalid_utf8(char byte) {
  return mistake("encoding.invalid", fmt::format("The byte 0x{} is not valid UTF-8.", to_hex({&byte, 1})),
                 "Set read.encoding to the encoding that the file was saved in.");
}

Error raw_control(char byte) {
  return mistake("json.syntax",
                 fmt::format("A string holds the control character 0x{} without an escape.", to_hex({&byte, 1})));
}

Error bad_escape(std::string_view quoted) {
  return mistake("json.bad_escape",
                 fmt::format("The string {} has an unknown escape or half of a surrogate pair.",
                             excerpt(quoted.substr(1, quoted.size() - 2))),
                 R"(Ask the sender for valid JSON, in which a backslash is written \\.)");
}

Error bad_literal(std::string_view word) {
  return mistake("json.syntax", fmt::format("{} is not a JSON number, a string in double quotes, true, false or null.",
                                            excerpt(word)));
}

Error duplicate_key(std::string_view key) {
  Error error = mistake("json.duplicate_key", fmt::format("The key {} appears twice in one record.", excerpt(key)),
                        "Ask the sender which value is meant.");
  error.where.column = key;
  return error;
}

Error not_a_record(std::string_view found) {
  if (found.starts_with('/') || found.starts_with('#') || found.starts_with("```")) {
    return mistake("json.syntax", fmt::format("{} is a comment or a code fence, which JSON lacks.", start_of(found)));
  }
  return mistake("json.not_an_object", fmt::format("A record must be an object, but this is {}.", start_of(found)),
                 found.starts_with('[') ? "If each row is an array of values, name their columns with read.names."
                                        : "If the file is not JSON, set read.format.");
}

Error wrong_value_count(std::size_t values, std::size_t names) {
  return mistake(
      "json.ragged_row",
      fmt::format("This row has {}, but read.names has {}.", counted(values, "value"), counted(names, "name")),
      "Give one name for each value.");
}

Error too_deep() {
  return mistake("json.too_deep", fmt::format("A value is nested deeper than the limit of {} levels.", most_nesting),
                 "Ask the sender for flatter records.");
}

Error value_too_large() {
  return mistake("json.field_too_large",
                 fmt::format("A value is larger than the limit of {}.", human_bytes(most_field_bytes)),
                 "If it is the array that holds the rows, set read.records to its path.");
}

Error too_many_keys() {
  return mistake("json.too_many_columns",
                 fmt::format("The records have more than the limit of {}.", counted(most_columns, "different key")),
                 "Ask the sender to put keys that are data, such as ids, into a nested object or into values.");
}

}  // namespace landfall::json
