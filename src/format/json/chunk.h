#pragma once

#include <cstdint>
#include <string_view>

#include "bytes/buffer.h"

namespace landfall::json {

constexpr std::string_view spaces = " \t\r\n";

inline bool is_space(char c) { return c == ' ' || c == '\n' || c == '\r' || c == '\t'; }
inline bool is_opener(char c) { return c == '{' || c == '['; }
inline bool is_closer(char c) { return c == '}' || c == ']'; }

/// Whole records, cut from a file without being parsed.
struct Chunk {
  enum class Layout {
    lines,           ///< A record to a line, so the next can be found after any mistake.
    sequence,        ///< Records of any number of lines, one after another.
    first_elements,  ///< Elements of an array, with the commas between them.
    later_elements,  ///< The same, starting with a comma.
  };

  Buffer text;
  std::uint64_t first_line = 1;
  Layout layout = Layout::lines;
  bool ends_array = false;  ///< A closing bracket follows it.
};

}  // namespace landfall::json
