#pragma once

#include <memory>
#include <string>
#include <string_view>

namespace re2 {
class RE2;
}

namespace landfall {

/// A pattern of `*`, `?`, `[a-z]`, `{a,b}` and, across folders, `**`. A backslash makes the next character plain.
class Glob {
 public:
  explicit Glob(std::string_view pattern);
  bool matches(std::string_view text) const;

 private:
  std::shared_ptr<const re2::RE2> regex_;
};

/// Where the first wildcard is, or npos.
std::size_t find_wildcard(std::string_view pattern);
/// The plain text before the first wildcard.
std::string fixed_start(std::string_view pattern);
std::string escape_glob(std::string_view text);

/// A pattern for all that a template can expand to. `wildcard` stands for each parameter.
std::string template_glob(std::string_view text, std::string_view wildcard);

}  // namespace landfall
