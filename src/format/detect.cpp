#include "format/detect.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <optional>
#include <string>

#include "base/error.h"
#include "base/text.h"
#include "bytes/pgp.h"

namespace landfall {
namespace {

using namespace std::string_view_literals;
using Kind = Layer::Kind;

struct NamedKind {
  std::string_view word;
  Kind kind;
  Codec codec = Codec::none;
};

/// Endings, which are also the words of `format` and `compression`. A tar inside a codec shows by its signature.
constexpr std::array<NamedKind, 17> named_kinds{{{"pgp", Kind::encrypted},
                                                 {"gpg", Kind::encrypted},
                                                 {"zip", Kind::zip},
                                                 {"tar", Kind::tar},
                                                 {"tgz", Kind::compressed, Codec::gzip},
                                                 {"tbz", Kind::compressed, Codec::bzip2},
                                                 {"tbz2", Kind::compressed, Codec::bzip2},
                                                 {"txz", Kind::compressed, Codec::xz},
                                                 {"tzst", Kind::compressed, Codec::zstd},
                                                 {"parquet", Kind::parquet},
                                                 {"parq", Kind::parquet},
                                                 {"pqt", Kind::parquet},
                                                 {"orc", Kind::orc},
                                                 {"avro", Kind::avro},
                                                 {"xlsx", Kind::xlsx},
                                                 {"xlsm", Kind::xlsx},
                                                 {"xltx", Kind::xlsx}}};

struct ForeignFormat {
  std::string_view signature;
  std::string_view what;
  std::string_view remedy;
};

constexpr std::string_view leave_out = "Leave it out with source.path or source.regex, or move it with a copy task.";
constexpr std::string_view repack = "Ask the sender for zip, tar or gzip.";

constexpr std::array<ForeignFormat, 10> foreign_formats{{
    {"%PDF-", "a PDF document", leave_out},
    {"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", "an old Excel workbook (.xls), or an Office file with a password",
     "Save it as .xlsx with no password, or as CSV."},
    {"\x89PNG\r\n", "a PNG image", leave_out},
    {"\xff\xd8\xff", "a JPEG image", leave_out},
    {"SQLite format 3\0"sv, "an SQLite database", leave_out},
    {"ARROW1\0"sv, "an Arrow (Feather) file", "Ask the sender for Parquet."},
    {"SEQ\x06", "a Hadoop sequence file", leave_out},
    {"7z\xbc\xaf\x27\x1c", "a 7-Zip archive", repack},
    {"Rar!\x1a\x07", "a RAR archive", repack},
    {"\x1f\x9d", "compressed with Unix compress (.Z)", repack},
}};

Error unknown_format(std::string_view what, std::string_view remedy) {
  return {Fault::bad_file, "format.unknown", fmt::format("This file is {}, which cannot be read as rows.", what),
          std::string(remedy)};
}

std::string ending_of(std::string_view name) {
  const std::size_t mark = name.find_last_of("./");
  return mark != std::string_view::npos && name[mark] == '.' ? ascii_lower(name.substr(mark + 1)) : "";
}

Layer layer_named(std::string_view word) {
  const auto found = std::ranges::find(named_kinds, word, &NamedKind::word);
  return found == named_kinds.end() ? Layer{} : Layer{found->kind, found->codec};
}

Layer layer_of_name(std::string_view name) {
  const Codec codec = codec_of_file(name);
  return codec == Codec::none ? layer_named(ending_of(name)) : Layer{Kind::compressed, codec};
}

bool is_packed(Kind kind) { return kind == Kind::compressed || kind == Kind::zip || kind == Kind::tar; }
bool is_wrapper(Kind kind) { return kind == Kind::encrypted || is_packed(kind); }

/// A header can start with "PAR1" or "ORC" too, so those count only before bytes that no text has.
std::optional<Layer> layer_of_bytes(std::string_view head) {
  constexpr std::size_t tar_signature_at = 257;
  const bool binary = head.contains('\0');
  if (const Codec codec = codec_of_bytes(head); codec != Codec::none) return Layer{Kind::compressed, codec};
  if (head.starts_with("PK\x03\x04") || head.starts_with("PK\x05\x06")) return Layer{Kind::zip};
  if (head.size() > tar_signature_at && head[tar_signature_at - 1] == '\0' &&
      head.substr(tar_signature_at).starts_with("ustar")) {
    return Layer{Kind::tar};
  }
  if (head.starts_with("PAR1\x15")) return Layer{Kind::parquet};
  if (head.starts_with("Obj\x01") && head.contains("avro.")) return Layer{Kind::avro};
  if (head.starts_with("ORC") && binary && !head.starts_with("ORCID")) return Layer{Kind::orc};
  if (is_pgp_message(head)) return Layer{Kind::encrypted};
  return std::nullopt;
}

bool starts_as_json(std::string_view text) {
  const auto take = [&](std::string_view any_of) {
    text = trim(text);
    if (text.empty() || !any_of.contains(text.front())) return false;
    text.remove_prefix(1);
    return true;
  };
  if (take("[")) return take("{[]\"");
  return take("{") && take("\"}");
}

bool starts_as_markup(std::string_view text) {
  const std::string start = ascii_lower(trim(text).substr(0, 16));
  return start.starts_with("<?xml") || start.starts_with("<!doctype") || start.starts_with("<html") ||
         start.starts_with("<table");
}

}  // namespace

Layer claimed_layer(std::string_view name, std::string_view compression, const ReadOptions& options) {
  Layer layer = layer_of_name(name);
  const std::string_view inner_name = is_wrapper(layer.kind) ? name.substr(0, name.rfind('.')) : name;
  if (layer.kind != Kind::encrypted && !compression.empty()) {
    const Codec codec = codec_named(compression);
    layer = codec == Codec::none ? layer_named(compression) : Layer{Kind::compressed, codec};
    if (!is_packed(layer.kind)) layer = layer_named(ending_of(inner_name));
    if (compression == "none" && is_packed(layer.kind)) layer = {};
  }
  if (!is_wrapper(layer.kind) && !options.format.empty()) layer = layer_named(options.format);
  layer.inner_name = inner_name;
  return layer;
}

Layer detect_layer(std::string_view name, std::string_view compression, const ReadOptions& options,
                   std::string_view head) {
  const Layer claimed = claimed_layer(name, compression, options);
  if (std::optional<Layer> found = layer_of_bytes(head)) {
    if (found->kind == Kind::zip && claimed.kind == Kind::xlsx) return claimed;
    const bool overruled = is_wrapper(found->kind) ? compression == "none" && is_packed(found->kind)
                                                   : !options.format.empty() && !is_wrapper(claimed.kind);
    if (!overruled) {
      const bool armoured = found->kind == Kind::encrypted && ending_of(name) == "asc";
      found->inner_name = armoured ? name.substr(0, name.rfind('.')) : claimed.inner_name;
      return *found;
    }
  }
  for (const ForeignFormat& foreign : foreign_formats) {
    if (head.starts_with(foreign.signature)) throw unknown_format(foreign.what, foreign.remedy);
  }
  return claimed;
}

bool is_workbook(Archive zip) {
  // An office document's telling part is among its first few, and an archive may have a million members.
  constexpr std::size_t most_members = 32;
  constexpr std::string_view save_as = "Save it as .xlsx or CSV.";
  std::optional<Archive::Member> member;
  for (std::size_t seen = 0; seen < most_members && (member = zip.next()); ++seen) {
    const std::string& name = member->name;
    if (name == "mimetype") throw unknown_format("an OpenDocument file, such as .ods", save_as);
    if (name == "xl/workbook.bin") throw unknown_format("a binary Excel workbook (.xlsb)", save_as);
    if (name.ends_with(".xml") && (name.starts_with("word/") || name.starts_with("ppt/"))) {
      throw unknown_format("a Word or PowerPoint document", leave_out);
    }
    if (name.starts_with("xl/") && name.ends_with(".xml")) return true;
  }
  return false;
}

bool is_json_text(std::string_view name, const ReadOptions& options, std::string_view head) {
  if (!options.format.empty()) return options.format == "json";
  if (starts_as_markup(head)) {
    throw unknown_format("XML or HTML", "Check that it is not a server's error page. " + std::string(leave_out));
  }
  const std::string ending = ending_of(name);
  if (ending == "json" || ending == "jsonl" || ending == "ndjson" || !options.records.empty()) return true;
  if (ending == "csv" || ending == "tsv" || !options.delimiter.empty()) return false;
  if (head.substr(0, head.find('\n')).contains('\0')) {
    throw unknown_format("of no known format",
                         "If it is text, set read.encoding or read.format. " + std::string(leave_out));
  }
  return starts_as_json(head);
}

}  // namespace landfall
