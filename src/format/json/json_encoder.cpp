#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <set>
#include <utility>

#include "base/text.h"
#include "format/byte_set.h"
#include "format/json/json_string.h"
#include "format/text_encoder.h"
#include "format/text_writing.h"

namespace landfall {
namespace {

constexpr std::size_t longest_escape = 6;

/// Writes a string's text without its quotes. Buffer::padding bytes may be read past it.
char* put_escaped(char* out, std::string_view text) {
  static const ByteSet<2> specials("\"\\", ' ');
  const char* const end = text.data() + text.size();
  for (const char* at = text.data();;) {
    const char* special = specials.find(at, end);
    out = put_padded(out, {at, special});
    if (special == end) return out;
    at = special + 1;
    *out++ = '\\';
    if (*special >= ' ') {
      *out++ = *special;
    } else if (*special >= '\b' && *special <= '\r' && *special != '\v') {
      *out++ = "btn.fr"[*special - '\b'];
    } else {
      out = fmt::format_to(out, "u{:04x}", static_cast<int>(*special));
    }
  }
}

std::string json_string(std::string_view text) {
  std::string escaped(text.size() * longest_escape + Buffer::padding, '\0');
  escaped.resize(put_escaped(escaped.data(), Buffer(text).view()) - escaped.data());
  return '"' + escaped + '"';
}

/// Line ends in valid JSON are mere layout, and would split a line of JSON Lines.
char* put_on_one_line(char* out, std::string_view json) {
  char* const end = put_padded(out, json);
  if (json.contains('\n') || json.contains('\r')) {
    std::replace_if(out, end, [](char byte) { return byte == '\n' || byte == '\r'; }, ' ');
  }
  return end;
}

bool is_bare_literal(std::string_view text) {
  return (!text.empty() && text.back() >= '0' && text.back() <= '9') || text == "true" || text == "false";
}

class JsonEncoder final : public TextEncoder {
 public:
  JsonEncoder(std::vector<NamedType> columns, const WriteOptions& options)
      : columns_(std::move(columns)),
        is_array_(options.layout == "array"),
        line_end_(is_array_ && !trim(options.row_delimiter).empty() ? "\n" : options.row_delimiter),
        null_value_(options.null_value),
        null_(null_value_ ? json_string(*null_value_) : "null"),
        row_end_(std::string(columns_.empty() ? options.header ? "{" : "[" : "") + (options.header ? "}" : "]") +
                 (is_array_ ? "," : "") + line_end_),
        short_strings_([this](CellKind kind, std::size_t size) {
          return kind != CellKind::null && kind != CellKind::json && !(null_value_ && null_value_->size() == size);
        }),
        short_literals_([](CellKind kind, std::size_t size) { return kind != CellKind::null && size > 0; }),
        row_bytes_(row_end_.size()) {
    std::set<std::string_view> keys;
    for (const NamedType& column : columns_) {
      if (options.header && !keys.insert(column.name).second) {
        throw Error(
            Fault::usage, "write.duplicate_key",
            fmt::format("Two columns are named {}, and a JSON object would keep only one.", excerpt(column.name)),
            "Rename one in fields or read.names, or set write.header to false for arrays of values.");
      }
      add_member(column, options.header);
    }
  }

  std::string head() const override { return is_array_ ? "[" + line_end_ : ""; }
  std::string joint() const override { return is_array_ ? "," + line_end_ : ""; }
  std::string tail() const override { return is_array_ ? line_end_ + "]" + line_end_ : ""; }

  void encode(std::span<const Column> columns, std::size_t first, std::size_t last, Buffer& buffer) const override {
    const std::vector<TextColumn> texts = text_rows(columns, first, last);
    std::vector<Member> members = members_;
    for (std::size_t index = 0; index < members.size(); ++index) members[index].values = texts[index];
    Room room(buffer, row_bytes_);
    char* out = room.start();
    for (std::size_t row = 0; row < last - first; ++row) {
      out = room.ensure(out);
      for (const Member& member : members) {
        const Cell cell = member.values.cell(row);
        const char* text = member.values.block + cell.offset;
        const std::size_t quotes = member.quotes;
        const bool is_short = member.copied_unseen->contains(cell);
        out = put_padded(out, member.lead);
        if (is_short) [[likely]] {
          out = put_short(out, text, cell.size);
          *out = '"';
          out += quotes;
        } else {
          out = write_value(room, out - quotes, cell, text, *member.column, first + row);
        }
      }
      out = put_padded(out, row_end_.view());
    }
    room.finish(out - joint().size());
  }

 private:
  struct Member {
    std::string_view lead;  ///< All that precedes the value, with the opening quote if values are strings.
    std::size_t quotes;     ///< 1 if they are, else 0.
    const ShortCells* copied_unseen;
    TextColumn values;
    const NamedType* column;
  };

  static bool is_literal(TypeKind kind) {
    return kind == TypeKind::boolean || kind == TypeKind::bigint || kind == TypeKind::decimal || kind == TypeKind::real;
  }

  void add_member(const NamedType& column, bool keyed) {
    const TypeKind kind = column.type.kind;
    const bool quoted = !is_literal(kind) && kind != TypeKind::json;
    const std::string opening = !members_.empty() ? "," : keyed ? "{" : "[";
    const Buffer& lead =
        leads_.emplace_back(opening + (keyed ? json_string(column.name) + ":" : "") + (quoted ? "\"" : ""));
    const bool needs_look = kind == TypeKind::real || kind == TypeKind::json;
    members_.push_back({lead.view(),
                        quoted,
                        quoted       ? &short_strings_
                        : needs_look ? &no_cells_
                                     : &short_literals_,
                        {},
                        &column});
    row_bytes_ += lead.size() + std::max(short_text_bytes + 1, null_.size());
  }

  [[gnu::noinline]] char* write_value(Room& room, char* out, Cell cell, const char* text, const NamedType& column,
                                      std::size_t row) const {
    if (cell.kind == CellKind::null) return put_padded(out, null_.view());
    const std::string_view value(text, cell.size);
    const TypeKind kind = column.type.kind;
    out = room.ensure(out, value.size() * longest_escape + 2);
    if (cell.kind == CellKind::json || (kind == TypeKind::json && cell.kind != CellKind::string && !value.empty())) {
      return put_on_one_line(out, value);
    }
    // JSON has no NaN or infinity, so those go on as strings.
    if (is_literal(kind) && is_bare_literal(value)) return put_padded(out, value);
    if (value == null_value_) {
      throw Error(Fault::bad_file, "write.unwritable_value",
                  fmt::format("The value {} could not be told from NULL, which is written the same.", excerpt(value)),
                  "Leave out write.null_value to get JSON's null, or choose a word that is not among the values.",
                  {.line = row, .column = column.name});
    }
    *out++ = '"';
    out = cell.plain ? put_padded(out, value) : put_escaped(out, value);
    *out++ = '"';
    return out;
  }

  std::vector<NamedType> columns_;
  bool is_array_;
  std::string line_end_;
  std::optional<std::string> null_value_;
  Buffer null_;
  Buffer row_end_;
  ShortCells short_strings_;
  ShortCells short_literals_;
  ShortCells no_cells_;
  std::size_t row_bytes_;
  std::vector<Buffer> leads_;
  std::vector<Member> members_;
};

}  // namespace

void append_json_string(Buffer& out, std::string_view text) {
  // A copy beyond where the string can reach gives the text its padding.
  const std::size_t reach = out.size() + text.size() * longest_escape + Buffer::padding;
  out.reserve(reach + text.size());
  char* const copy = out.data() + reach;
  char* const end = put_escaped(put(out.data() + out.size(), "\""), {copy, put(copy, text)});
  out.resize(put(end, "\"") - out.data());
}

std::unique_ptr<TextEncoder> json_encoder(std::vector<NamedType> columns, const WriteOptions& options) {
  return std::make_unique<JsonEncoder>(std::move(columns), options);
}

}  // namespace landfall
