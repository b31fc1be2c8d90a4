#pragma once

#include <cstddef>
#include <expected>
#include <memory>
#include <string>
#include <string_view>

#include "bytes/buffer.h"
#include "bytes/stream.h"

namespace landfall {

/// Throws a usage error if iconv does not know the encoding.
void check_encoding(const std::string& encoding);

/// Text as UTF-8 without a BOM, from the BOM's encoding, else `encoding`, else UTF-8. What is UTF-8 already passes
/// through unchecked, for parsers to check in parallel. Bytes that do not decode throw Fault::bad_file with a line.
std::unique_ptr<Input> decode_text(std::unique_ptr<Input> bytes, const std::string& encoding);

/// Whole characters of UTF-8 in another encoding, or the offset of the first that it lacks. Blocks may be encoded on
/// any thread and joined; only the one that `starts_file` gets the BOM of an encoding that has one.
std::expected<Buffer, std::size_t> encode_text(std::string_view utf8, const std::string& encoding, bool starts_file);

}  // namespace landfall
