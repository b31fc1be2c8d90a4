#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/time.h"

namespace landfall::ftp {

/// One line of a listing. LIST's times are too coarse for a version, so only MLSD gives `modified`.
struct Entry {
  enum class Kind { file, folder, link, ignored };

  Kind kind = Kind::ignored;
  std::string name;
  std::optional<std::uint64_t> size;
  std::optional<Instant> modified;
};

/// These give nothing for text that they do not understand.
std::optional<Entry> parse_mlsd_line(std::string_view line);
/// In the Unix or the DOS style.
std::optional<Entry> parse_list_line(std::string_view line);
/// YYYYMMDDHHMMSS, without any fraction that follows.
std::optional<Instant> parse_time(std::string_view text);

}  // namespace landfall::ftp
