#pragma once

#include <string>
#include <string_view>

#include "bytes/compression.h"
#include "definition/task.h"

namespace landfall {

/// A task's `write` settings, with what they leave open taken from the output's name.
struct OutputFormat {
  enum class Kind { delimited, json, parquet };

  Kind kind = Kind::delimited;
  WriteOptions options;  ///< `delimiter` and `layout` are set, and `encoding` is empty for UTF-8.
  Codec codec = Codec::none;
  bool is_zip = false;

  bool is_json_array() const { return kind == Kind::json && options.layout == "array"; }
  /// A fingerprint of all that decides how rows are spelled.
  std::string dialect() const;
};

/// Throws a usage error for what cannot be written.
OutputFormat output_format(const Task& task, std::string_view name);

}  // namespace landfall
