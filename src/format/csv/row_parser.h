#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "format/byte_set.h"
#include "format/csv/dialect.h"

namespace landfall::csv {

/// A field as the file spells it, without enclosing quotes.
struct RawField {
  std::uint32_t offset = 0;
  std::uint32_t size = 0;
  bool quoted = false;
  bool escaped = false;  ///< It holds doubled quotes or escapes.
  bool plain = true;     ///< As in Cell.
};

enum class Flaw {
  none,
  text_after_quote,  ///< The row's fields are in doubt.
  runaway_quote,     ///< The same after a line end inside the quotes, so even where rows end is in doubt.
  unclosed_quote,
};

struct RawRow {
  std::size_t end = 0;   ///< Before the row delimiter.
  std::size_t next = 0;  ///< After it; the same as `end` if the text ran out first.
  std::size_t fields = 0;
  Flaw flaw = Flaw::none;
  std::size_t flawed_field = 0;
  std::size_t flaw_offset = 0;  ///< Of that field's opening quote.

  bool terminated() const { return next > end; }
};

/// The exact reading of any dialect, one row at a time. The vector path must agree with it wherever that applies.
class RowParser {
 public:
  /// Buffer::padding bytes may be read past `text`. Only the first `kept_fields` of a row are stored.
  RowParser(const Dialect& dialect, std::string_view text, std::size_t kept_fields);

  RawRow parse(std::size_t start);
  /// The same `end` and `next`, faster, with nothing else.
  RawRow skip(std::size_t start);

  /// Of the row last parsed.
  std::span<const RawField> fields() const { return {fields_.data(), kept_}; }
  std::string_view spelling(const RawField& field) const { return {begin_ + field.offset, field.size}; }
  /// Writes a field's value, which is never longer than its spelling, and returns its size.
  std::size_t unescape(const RawField& field, char* out) const;

 private:
  /// What follows a field: a delimiter or a row delimiter of this size, or with size 0, neither.
  struct Boundary {
    std::size_t size = 0;
    bool ends_row = false;
  };

  Boundary boundary_at(const char* at) const;
  const char* read_bare(const char* at, RawField& field, Boundary& boundary) const;
  const char* read_quoted(const char* opening, RawField& field, Boundary& boundary, RawRow& row) const;
  const char* closing_quote(const char* at, RawField& field) const;

  const Dialect& dialect_;
  const char* begin_;
  const char* end_;
  ByteSet<6> bare_stops_;
  ByteSet<5> quoted_stops_;
  ByteSet<4> row_stops_;
  bool delimiters_overlap_;
  std::size_t most_kept_;
  std::size_t kept_ = 0;
  std::vector<RawField> fields_;
};

}  // namespace landfall::csv
