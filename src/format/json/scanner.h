#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

/// Finds where records end, several times faster than they can be parsed. Texts must have Buffer::padding.
namespace landfall::json {

std::size_t count_lines(std::string_view text);

/// The offset past the last of the next `most` line breaks, or 0 if there is none. Reduces `most` by their count.
std::size_t pass_lines(std::string_view text, std::size_t& most);

/// Follows brackets outside strings, through text that comes in parts.
class BracketScanner {
 public:
  /// `most_values` is how many outermost objects and arrays to pass before stopping.
  explicit BracketScanner(std::size_t most_values) : values_left_(most_values) {}

  /// Scans the text that follows what it has seen, until that ends or the scanner has `stopped`.
  void scan(std::string_view text);

  bool stopped() const { return values_left_ == 0 || enclosure_ended; }

  std::size_t scanned = 0;
  std::size_t last_end = 0;      ///< Past the last outermost value, or at the bracket that ended the enclosure.
  bool enclosure_ended = false;  ///< It met a closing bracket that it had not seen opened.

 private:
  std::uint64_t bytes_in_strings(const char* block, std::size_t size);

  std::size_t values_left_;
  std::size_t depth_ = 0;
  bool in_string_ = false;
  bool escaped_ = false;
};

}  // namespace landfall::json
