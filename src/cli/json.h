#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "run/report.h"

namespace landfall {

/// JSON text, built from the inside out. Numbers from a warehouse stay text all the way, and so exact.
class Json {
 public:
  Json(std::string_view text);
  Json(const std::string& text) : Json(std::string_view(text)) {}
  Json(const char* text) : Json(std::string_view(text)) {}
  Json(std::uint64_t number);
  Json(std::initializer_list<std::pair<std::string_view, Json>> members);

  /// Text that is JSON already.
  static Json raw(std::string text);
  static Json null() { return raw("null"); }

  template <class Items, class Convert>
  static Json array(const Items& items, Convert convert) {
    Json json = raw("[]");
    for (const auto& item : items) json.add(Json(convert(item)));
    return json;
  }

  /// Adds to an array.
  Json& add(const Json& item);
  /// Adds to an object.
  Json& add(std::string_view key, const Json& value);

  const std::string& text() const { return text_; }

 private:
  Json() = default;
  std::string text_;
};

/// Prints a result, and returns the exit status of success.
int print_json(const Json& json);

Json error_json(const Error& error);
Json notice_json(const Notice& notice);
Json report_json(const Report& report);

}  // namespace landfall
