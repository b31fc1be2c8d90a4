#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "definition/task.h"
#include "format/byte_set.h"
#include "format/text_writing.h"

namespace landfall::csv {

/// Spells one value so that it reads back as itself: bare, quoted or escaped.
class FieldWriter {
 public:
  /// Throws a usage error for options under which rows could not be told apart again.
  explicit FieldWriter(const WriteOptions& options);

  /// Whether a value can be written bare without a closer look. Buffer::padding bytes may be read past it.
  bool is_ordinary(std::string_view value) const {
    return !value.empty() && specials_.find(value.begin(), value.end()) == value.end() && value != null_word();
  }
  std::string_view null_word() const { return options_.null_value ? *options_.null_value : std::string_view(); }
  std::size_t most_bytes(std::string_view value) const { return (options_.escape_controls ? 4 : 2) * value.size() + 2; }

  /// Returns the end of what it wrote. `never_bare` quotes or escapes even a value that would not need it. Throws
  /// Fault::bad_file, with no location, if the options leave no faithful spelling.
  char* write(char* out, std::string_view value, bool never_bare) const;

 private:
  bool runs_into_delimiter(std::string_view value) const;
  bool needs_quotes(std::string_view value) const;
  char* write_quoted(char* out, std::string_view value) const;
  char* write_escaped(char* out, std::string_view value, bool escape_first) const;

  WriteOptions options_;
  ByteSet<4> specials_;
};

}  // namespace landfall::csv
