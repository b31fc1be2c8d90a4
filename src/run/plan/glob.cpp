#include "run/plan/glob.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include "base/error.h"
#include "base/text.h"
#include "definition/parameters.h"

namespace landfall {
namespace {

constexpr std::size_t npos = std::string_view::npos;

/// The end of the `[...]` or `{...,...}` that opens at `at`; npos if it is only a bracket.
std::size_t group_end(std::string_view pattern, std::size_t at) {
  if (pattern[at] == '[') return pattern.find(']', at + 2);
  const std::size_t end = pattern[at] == '{' ? pattern.find('}', at) : npos;
  return end != npos && pattern.find(',', at) < end ? end : npos;
}

/// Names need not be UTF-8, so the regex works on bytes and spells out what one character is.
std::string to_regex(std::string_view pattern) {
  constexpr std::string_view continuation = R"([\x80-\xbf]*)";
  std::string regex;
  for (std::size_t at = 0; at < pattern.size(); ++at) {
    const std::string_view rest = pattern.substr(at);
    const std::size_t end = group_end(pattern, at);
    if (rest.starts_with("**")) {
      regex += rest.starts_with("**/") ? "(?:.*/)?" : ".*";
      at += rest.starts_with("**/") ? 2 : 1;
    } else if (rest[0] == '*') {
      regex += "[^/]*";
    } else if (rest[0] == '?') {
      regex += fmt::format(R"([^/\x80-\xbf]{})", continuation);
    } else if (end == npos) {
      if (rest[0] == '\\' && rest.size() > 1) ++at;
      regex += fmt::format("\\x{:02x}", static_cast<unsigned char>(pattern[at]));
    } else if (const std::string_view inside = pattern.substr(at + 1, end - at - 1); rest[0] == '{') {
      regex += "(?:";
      for (const std::string_view choice : split(inside, ',')) regex += to_regex(choice) + '|';
      regex.back() = ')';
      at = end;
    } else {
      const bool negated = inside[0] == '!' || inside[0] == '^';
      regex += negated ? "[^/" : "[";
      for (const char member : inside.substr(negated ? 1 : 0)) {
        regex += member == '-' ? "-" : fmt::format("\\x{:02x}", static_cast<unsigned char>(member));
      }
      regex += fmt::format("]{}", continuation);
      at = end;
    }
  }
  return regex;
}

}  // namespace

Glob::Glob(std::string_view pattern) {
  RE2::Options options(RE2::Latin1);
  options.set_dot_nl(true);
  options.set_log_errors(false);
  regex_ = std::make_shared<const RE2>(to_regex(pattern), options);
  if (!regex_->ok()) {
    throw Error(Fault::usage, "source.bad_glob", fmt::format("{} is not a valid glob.", excerpt(pattern)),
                "Check its [ranges], or put a backslash before a bracket that is part of the name.");
  }
}

bool Glob::matches(std::string_view text) const { return RE2::FullMatch(text, *regex_); }

std::size_t find_wildcard(std::string_view pattern) {
  for (std::size_t at = 0; at < pattern.size(); ++at) {
    if (pattern[at] == '*' || pattern[at] == '?' || group_end(pattern, at) != npos) return at;
    if (pattern[at] == '\\') ++at;
  }
  return npos;
}

std::string fixed_start(std::string_view pattern) {
  pattern = pattern.substr(0, find_wildcard(pattern));
  std::string text;
  for (std::size_t at = 0; at < pattern.size(); ++at) {
    if (pattern[at] == '\\' && at + 1 < pattern.size()) ++at;
    text += pattern[at];
  }
  return text;
}

std::string escape_glob(std::string_view text) {
  std::string pattern;
  for (const char letter : text) {
    if (std::string_view("*?[{\\").contains(letter)) pattern += '\\';
    pattern += letter;
  }
  return pattern;
}

std::string template_glob(std::string_view text, std::string_view wildcard) {
  const std::string escaped = escape_glob(substitute(text, [](std::string_view) { return std::string(1, '\0'); }));
  std::string pattern;
  for (const char letter : escaped) pattern += letter == '\0' ? wildcard : std::string_view(&letter, 1);
  return pattern;
}

}  // namespace landfall
