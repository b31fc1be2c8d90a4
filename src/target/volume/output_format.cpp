#include "target/volume/output_format.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/path.h"
#include "base/text.h"
#include "bytes/digest.h"
#include "bytes/encoding.h"

namespace landfall {
namespace {

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::contains(words, word);
}

/// Takes the last ending off `name`, and returns it without its dot.
std::string pop_ending(std::string& name) {
  const std::size_t dot = name.rfind('.');
  if (dot == std::string::npos) return "";
  std::string ending = name.substr(dot + 1);
  name.resize(dot);
  return ending;
}

}  // namespace

std::string OutputFormat::dialect() const {
  if (kind == Kind::parquet) return "parquet";
  return fingerprint(fmt::format("{} {} {:?} {:?} {} {:?} {} {} {}", static_cast<int>(kind), static_cast<int>(codec),
                                 options.delimiter, options.row_delimiter, options.encoding, options.quote,
                                 options.header, options.escape_controls, options.layout));
}

OutputFormat output_format(const Task& task, std::string_view name) {
  OutputFormat format{.options = task.write};
  WriteOptions& options = format.options;
  std::string rest = ascii_lower(base_name(name));
  const Codec codec_of_name = codec_of_file(rest);
  const bool is_named_zip = rest.ends_with(".zip");
  if (codec_of_name != Codec::none || is_named_zip) pop_ending(rest);
  const std::string ending = pop_ending(rest);

  if (options.format.empty() && is_one_of(ending, {"xlsx", "xls", "orc", "avro", "xml", "tar", "tgz", "pgp", "gpg"})) {
    throw task.error_at("target.file", fmt::format("landfall does not write .{} files.", ending),
                        "End the name in .csv, .tsv, .txt, .dat, .json, .jsonl or .parquet, or set write.format.");
  }
  const std::string_view word = options.format.empty() ? ending : options.format;
  if (is_one_of(word, {"json", "jsonl", "ndjson"})) format.kind = OutputFormat::Kind::json;
  if (word == "parquet") {
    format.kind = OutputFormat::Kind::parquet;
    if (codec_of_name == Codec::none && !is_named_zip && options.compression != "zip") return format;
    throw task.error_at("target.file", "Parquet is compressed inside the file, and cannot be wrapped.",
                        "End the name in .parquet, and choose a codec such as zstd with write.compression.");
  }

  if (options.delimiter.empty()) options.delimiter = ending == "tsv" ? "\t" : ending == "psv" ? "|" : ",";
  if (options.layout.empty()) options.layout = ending == "json" ? "array" : "lines";
  if (is_one_of(ascii_lower(options.encoding), {"utf-8", "utf8"})) options.encoding.clear();
  if (!options.encoding.empty()) check_encoding(options.encoding);
  // Snappy has two forms, and only the name tells them apart.
  const bool name_decides =
      options.compression.empty() || (options.compression == "snappy" && codec_of_name == Codec::snappy_framed);
  format.codec = name_decides ? codec_of_name : codec_named(options.compression);
  format.is_zip = options.compression.empty() ? is_named_zip : options.compression == "zip";
  if (format.is_zip && task.target.write_mode == WriteMode::append) {
    throw task.error_at("target.file", "Rows cannot be appended to a zip archive.",
                        "Use gzip, or set target.write_mode to overwrite.");
  }
  return format;
}

}  // namespace landfall
