#include "format/json/tokens.h"

#include <simdjson.h>
#include <simdutf.h>

#include <algorithm>
#include <memory>
#include <new>

namespace landfall::json {
namespace {

static_assert(Buffer::padding >= simdjson::SIMDJSON_PADDING);

/// simdjson's first stage, which picks its vectors at run time. Its second would turn numbers into doubles, and stops
/// for good at the first bad record.
simdjson::internal::dom_parser_implementation& engine() {
  thread_local const auto instance = [] {
    std::unique_ptr<simdjson::internal::dom_parser_implementation> made;
    if (simdjson::get_active_implementation()->create_dom_parser_implementation(0, 1, made) != simdjson::SUCCESS) {
      throw std::bad_alloc();
    }
    return made;
  }();
  return *instance;
}

/// Null if the text has a flaw.
const std::uint32_t* find_starts(Buffer& text) {
  constexpr std::size_t usual_capacity = std::size_t{2} << 20;
  auto& parser = engine();
  const std::size_t capacity = std::max(text.size(), usual_capacity);
  if (parser.capacity() != capacity && parser.set_capacity(capacity) != simdjson::SUCCESS) throw std::bad_alloc();
  text.data()[text.size()] = '\0';
  const auto status =
      parser.stage1(reinterpret_cast<const std::uint8_t*>(text.data()), text.size(), simdjson::stage1_mode::regular);
  if (status == simdjson::EMPTY) std::fill_n(parser.structural_indexes.get(), 2, text.size());
  return status == simdjson::SUCCESS || status == simdjson::EMPTY ? parser.structural_indexes.get() : nullptr;
}

}  // namespace

Tokens::Tokens(Buffer& original) : text(original.data()), starts(find_starts(original)) {
  if (starts != nullptr) return;
  covered_ = Buffer(original.view());
  cover_flaws();
  text = covered_.data();
  starts = find_starts(covered_);
}

void Tokens::cover_flaws() {
  for (std::size_t start = 0, end = 0; start < covered_.size(); start = end + 1) {
    end = std::min(covered_.view().find('\n', start), covered_.size());
    cover_flaws_of_line(start, end);
  }
  std::ranges::stable_sort(flaws, {}, &Flaw::offset);
}

void Tokens::cover_flaws_of_line(std::size_t start, std::size_t end) {
  char* const bytes = covered_.data();
  for (std::size_t at = start; at < end;) {
    const simdutf::result result = simdutf::validate_utf8_with_errors(bytes + at, end - at);
    if (result.error == simdutf::SUCCESS) break;
    at += result.count;
    flaws.push_back({at, Flaw::Kind::invalid_utf8});
    // One flaw spoils the whole string.
    for (; at < end && bytes[at] != '"'; ++at) {
      if ((bytes[at] & 0x80) != 0) bytes[at] = '?';
    }
  }

  std::size_t quote = end;
  std::size_t flawed_quote = end;
  bool escaped = false;
  for (std::size_t at = start; at < end; ++at) {
    const bool line_end = bytes[at] == '\r' && at + 1 == end;
    if (quote != end && static_cast<unsigned char>(bytes[at]) < ' ' && !line_end) {
      if (std::exchange(flawed_quote, quote) != quote) flaws.push_back({at, Flaw::Kind::raw_control});
      bytes[at] = '?';
    }
    if (bytes[at] == '"' && !escaped) quote = quote == end ? at : end;
    escaped = bytes[at] == '\\' && !escaped;
  }
  if (quote == end) return;
  flaws.push_back({quote, Flaw::Kind::unclosed_string});
  std::fill(bytes + quote, bytes + end, cover);
}

bool unescape(std::string_view quoted, Buffer& out) {
  out.reserve(out.size() + quoted.size());
  auto* const start = reinterpret_cast<std::uint8_t*>(out.data() + out.size());
  const std::uint8_t* end =
      engine().parse_string(reinterpret_cast<const std::uint8_t*>(quoted.data()) + 1, start, false);
  if (end != nullptr) out.resize(out.size() + (end - start));
  return end != nullptr;
}

}  // namespace landfall::json
