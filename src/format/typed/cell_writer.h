#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "bytes/buffer.h"
#include "format/typed/meaning.h"
#include "format/typed/stored_values.h"
#include "rows/column.h"

namespace landfall {

/// A value that is not what its column declares. Its cell holds it in a form fit for a rejected row.
struct BadValue {
  std::size_t row;
  std::string code;
  std::string cause;
};

struct DecodedColumn {
  Column column;
  std::vector<BadValue> bad_values;  ///< In order, and at most one to a row.
};

/// Spells stored values into a TextColumn, a row for each outermost value. Nested ones become JSON.
class CellWriter {
 public:
  void null();
  void number(const Meaning& meaning, __int128 value);
  void real(double value);
  void bytes(const Meaning& meaning, std::string_view value);
  void stored(const Meaning& meaning, const StoredValues& values, std::size_t index);

  /// `bracket` is '[' or '{', and for `close` its partner.
  void open(char bracket);
  void close(char bracket);
  /// A member's name, from `json_key`.
  void key(std::string_view quoted);
  /// The one value written between these two calls becomes a member's name.
  std::size_t begin_key();
  void end_key(std::size_t start);

  DecodedColumn finish() &&;

 private:
  /// Starts a value and returns where.
  std::size_t begin();
  void end(CellKind kind);
  void string(std::string_view text);
  void scratch_as_string();
  void refuse(std::string_view code, std::string_view value, std::string_view expected);

  Buffer block_;
  Buffer scratch_;
  std::vector<Cell> cells_;
  std::vector<BadValue> bad_values_;
  std::size_t cell_start_ = 0;
  std::size_t depth_ = 0;
};

/// A name from a schema as text: escaped like binary, should it not be UTF-8.
std::string field_name(std::string_view stored);
/// `"name":`
std::string json_key(std::string_view name);

}  // namespace landfall
