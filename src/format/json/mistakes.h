#pragma once

#include <cstddef>
#include <string_view>

#include "base/error.h"

/// What can be wrong with JSON, in words. The caller adds the place.
namespace landfall::json {

/// `found` is the text from the mistake on.
Error syntax_error(std::string_view expected, std::string_view found);
Error trailing_comma();
Error cut_short();
Error unfinished_line();
Error unclosed_string();
Error invalid_utf8(char byte);
Error raw_control(char byte);
Error bad_escape(std::string_view quoted);
Error bad_literal(std::string_view word);
Error duplicate_key(std::string_view key);
Error not_a_record(std::string_view found);
Error wrong_value_count(std::size_t values, std::size_t names);
Error too_deep();
Error value_too_large();
Error too_many_keys();

}  // namespace landfall::json
