#pragma once

#include <cstddef>
#include <string_view>

#include "bytes/archive.h"
#include "bytes/compression.h"
#include "definition/task.h"

namespace landfall {

/// A file's outermost layer.
struct Layer {
  enum class Kind { compressed, encrypted, zip, tar, parquet, orc, avro, xlsx, text };

  Kind kind = Kind::text;
  Codec codec = Codec::none;
  std::string_view inner_name;  ///< The name without this layer's ending.

  bool seeks() const { return kind == Kind::zip || kind == Kind::parquet || kind == Kind::orc || kind == Kind::xlsx; }
};

/// How many of a file's first bytes the functions below want.
constexpr std::size_t head_bytes = 512;

/// What `compression` (the setting, where it applies to this layer), `options.format` and the name say.
Layer claimed_layer(std::string_view name, std::string_view compression, const ReadOptions& options);

/// The claimed layer, unless the first bytes carry the signature of another. Throws for a file of no known format.
Layer detect_layer(std::string_view name, std::string_view compression, const ReadOptions& options,
                   std::string_view head);

/// Tells a workbook from an archive of files by its members. Throws for other office documents.
bool is_workbook(Archive zip);

/// Whether decoded text is JSON rather than delimited. Throws if it is neither.
bool is_json_text(std::string_view name, const ReadOptions& options, std::string_view head);

}  // namespace landfall
