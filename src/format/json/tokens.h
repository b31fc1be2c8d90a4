#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "bytes/buffer.h"

namespace landfall::json {

/// A byte that no string may hold.
struct Flaw {
  enum class Kind { invalid_utf8, raw_control, unclosed_string };
  std::size_t offset;
  Kind kind;
};

/// Where each bracket, colon, comma, string and bare word of a text starts. The text's UTF-8 is checked and its
/// strings are closed; its grammar is for the caller to check. A thread may use only its latest Tokens.
class Tokens {
 public:
  explicit Tokens(Buffer& text);

  /// The text with a NUL after it, or a copy in which its flaws are covered over. An unclosed string is covered from
  /// its quote to the end of its line with `cover`.
  const char* text;
  /// Offsets in order, then the text's size twice.
  const std::uint32_t* starts = nullptr;
  std::vector<Flaw> flaws;

  static constexpr char cover = ':';

 private:
  void cover_flaws();
  void cover_flaws_of_line(std::size_t start, std::size_t end);

  Buffer covered_;
};

/// Appends the value of a string, given with its quotes and followed by Buffer::padding. False if an escape is bad.
bool unescape(std::string_view quoted, Buffer& out);

}  // namespace landfall::json
