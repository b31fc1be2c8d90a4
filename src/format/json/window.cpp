#include "format/json/window.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "base/text.h"
#include "format/json/mistakes.h"
#include "format/json/scanner.h"
#include "format/json/tokens.h"
#include "rows/column.h"

namespace landfall::json {
namespace {

constexpr std::size_t read_bytes = std::size_t{64} << 10;
constexpr std::size_t chunk_bytes = std::size_t{1} << 20;
/// A batch has a cell for every row and key, so where each row brings new keys this is what bounds it.
constexpr std::size_t chunk_records = 2048;
constexpr std::size_t npos = std::string_view::npos;

/// The last line start up to `end` that lies between two values. Valid JSON has no such place inside a value, so a
/// stray record of several lines stays whole.
std::size_t last_gap(std::string_view text, std::size_t end) {
  for (std::size_t at = end - 1; at != npos && at > 0;) {
    const std::size_t before = text.find_last_not_of(spaces, at);
    if (before == npos) break;
    const std::size_t after = text.find_first_not_of(spaces, at);
    if (after != npos && is_closer(text[before]) && is_opener(text[after])) return at + 1;
    at = text.rfind('\n', before);
  }
  return end;
}

}  // namespace

Window::Window(std::unique_ptr<Input> text) : input_(std::move(text)) { read_more(); }

bool Window::read_more() {
  if (ended_) return false;
  const std::size_t kept = held().size();
  if (at_ > 0) std::memmove(bytes_.data(), bytes_.data() + std::exchange(at_, 0), kept);
  bytes_.resize(kept);
  bytes_.reserve(kept == 0 ? read_bytes : std::max(kept, chunk_bytes) + read_bytes);
  const std::size_t got = input_->fill({bytes_.data() + kept, read_bytes});
  bytes_.resize(kept + got);
  ended_ = got < read_bytes;
  return got > 0;
}

void Window::advance(std::size_t count) {
  line_ += count_lines(held().substr(0, count));
  at_ += count;
}

bool Window::has_more() {
  do {
    advance(std::min(held().find_first_not_of(spaces), held().size()));
  } while (held().empty() && read_more());
  return !held().empty();
}

bool Window::take(char c) {
  if (!has_more() || held().front() != c) return false;
  ++at_;
  return true;
}

void Window::expect(char c, std::string_view expected) {
  if (!take(c)) throw unexpected(expected);
}

Error Window::unexpected(std::string_view expected) const {
  Error error = held().empty() ? cut_short() : syntax_error(expected, held());
  error.where.line = line_;
  return error;
}

void Window::check_row_size(std::size_t size) const {
  if (size <= most_row_bytes) return;
  throw Error(Fault::bad_file, "json.row_too_large",
              fmt::format("The record that starts here is larger than the limit of {}.", human_bytes(most_row_bytes)),
              "If it is a document that holds the rows, set read.records to the path of their array. Otherwise look "
              "for a quote or bracket that is not closed.",
              {.line = line_});
}

std::size_t Window::string_size() {
  for (std::size_t at = 1;; at += held()[at] == '\\' ? 2 : 1) {
    while (at >= held().size()) {
      check_row_size(at);
      if (!read_more()) throw unexpected("a string with a closing quote");
    }
    if (held()[at] == '"') return at + 1;
  }
}

std::string Window::take_key() {
  if (!has_more() || held().front() != '"') throw unexpected("a key in double quotes");
  const std::size_t size = string_size();
  Buffer key;
  if (!unescape(held().substr(0, size), key)) throw unexpected("a key with valid escapes");
  advance(size);
  expect(':', "a colon");
  return std::string(key.view());
}

void Window::skip_value() {
  constexpr std::string_view value_ends = ",:{}[]\" \t\r\n";
  if (!has_more()) throw unexpected("a value");
  if (held().front() == '"') return advance(string_size());
  const bool nested = is_opener(held().front());
  if (!nested && value_ends.contains(held().front())) throw unexpected("a value");
  BracketScanner scanner(1);
  do {
    std::size_t end = npos;
    if (nested) {
      scanner.scanned = 0;
      scanner.scan(held());
      if (scanner.stopped()) end = scanner.last_end;
    } else {
      end = held().find_first_of(value_ends);
    }
    advance(std::min(end, held().size()));
    if (end != npos) return;
  } while (read_more());
}

std::size_t Window::lines_size() {
  std::size_t lines_left = chunk_records;
  std::size_t end = 0;
  for (std::size_t scanned = 0;;) {
    if (const std::size_t passed = pass_lines(held().substr(scanned), lines_left)) end = scanned + passed;
    scanned = held().size();
    if (lines_left == 0 || (end > 0 && scanned >= chunk_bytes)) return last_gap(held(), end);
    check_row_size(scanned);
    if (!read_more()) return scanned;
  }
}

std::size_t Window::values_size(bool in_array) {
  BracketScanner scanner(chunk_records);
  do {
    scanner.scan(held());
    // Between records that bracket is a mistake, for the parser to describe.
    if (scanner.enclosure_ended && !in_array) return scanner.last_end + 1;
    if (scanner.stopped() || (scanner.last_end > 0 && scanner.scanned >= chunk_bytes)) return scanner.last_end;
    check_row_size(scanner.scanned);
  } while (read_more());
  return held().size();
}

Chunk Window::take_chunk(Chunk::Layout layout) {
  Chunk chunk{.first_line = line_, .layout = layout};
  const std::size_t size =
      layout == Chunk::Layout::lines ? lines_size() : values_size(layout != Chunk::Layout::sequence);
  const bool starts_buffer = at_ == 0;
  const std::string_view text = held().substr(0, size);
  advance(size);
  chunk.ends_array = held().starts_with(']');
  // A large chunk takes the buffer with it, so that only what follows it is copied.
  if (starts_buffer && size > read_bytes) {
    Buffer rest;
    if (!ended_) rest.reserve(chunk_bytes + read_bytes);
    rest.append(held());
    chunk.text = std::exchange(bytes_, std::move(rest));
    chunk.text.resize(size);
    at_ = 0;
  } else {
    chunk.text = Buffer(text);
  }
  return chunk;
}

}  // namespace landfall::json
