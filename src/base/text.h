#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace landfall {

std::string_view trim(std::string_view text);
std::string ascii_lower(std::string_view text);
std::vector<std::string_view> split(std::string_view text, char separator);

/// Digits only, with nothing around them.
std::optional<std::uint64_t> parse_unsigned(std::string_view text);

/// Valid UTF-8 with no control characters: those, and stray bytes, become backslash escapes.
std::string printable(std::string_view text);

/// A JSON string, quotes and all, for reports. A byte that is not UTF-8 becomes a lone surrogate, as in Python's
/// file names.
std::string json_string(std::string_view text);

/// Users' text for a message: printable, in double quotes, and shortened on a character boundary.
std::string excerpt(std::string_view text, std::size_t most_bytes = 80);

/// `Did you mean "x"?` for the nearest of `known`, or a sentence that lists them.
std::string suggest(std::string_view wrong, std::span<const std::string> known);

/// "1 file", "1,200 files".
std::string counted(std::uint64_t count, std::string_view noun);
std::string human_bytes(std::uint64_t bytes);

std::string to_hex(std::string_view bytes);
std::string random_hex(std::size_t bytes);

/// Escapes all but letters, digits, `-._~` and the characters in `keep`.
std::string percent_encode(std::string_view text, std::string_view keep = "");
std::string percent_decode(std::string_view text);

}  // namespace landfall
