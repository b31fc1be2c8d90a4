#pragma once

#include <chrono>
#include <optional>

#include "rows/time_text.h"

namespace landfall {

/// What a task says about spellings.
struct Conventions {
  std::optional<char> decimal_mark;
  std::optional<DatePattern> date_pattern;
  const std::chrono::time_zone* zone = nullptr;  ///< Of local times in a declared timestamptz. Null is UTC.
  bool infers_times = true;

  const DatePattern* pattern() const { return date_pattern ? &*date_pattern : nullptr; }
  bool takes_iso() const { return !date_pattern || !date_pattern->contradicts_iso(); }
};

/// How one file spells one column.
struct Reading {
  char mark = '.';
  DateOrder order = DateOrder::day_first;

  bool operator==(const Reading&) const = default;
};

/// Types between which a column may widen.
enum class Family : std::uint8_t { none, boolean, number, time, json, text };

constexpr Family family_of(TypeKind kind) {
  switch (kind) {
    case TypeKind::boolean:
      return Family::boolean;
    case TypeKind::bigint:
    case TypeKind::decimal:
    case TypeKind::real:
      return Family::number;
    case TypeKind::date:
    case TypeKind::timestamp:
    case TypeKind::timestamptz:
      return Family::time;
    case TypeKind::json:
      return Family::json;
    default:
      return Family::text;
  }
}

/// An offset is never dropped, and one is only supplied where the task declares the column.
inline bool suits_zone(trait::Set traits, Expectation expected) {
  if (expected.is_open()) return true;
  if (expected.kind != TypeKind::timestamptz) return (traits & trait::zoned) == 0;
  return (traits & trait::local) == 0 || expected.is_declared();
}

}  // namespace landfall
