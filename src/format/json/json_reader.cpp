#include "format/json/json_reader.h"

#include <fmt/format.h>

#include <algorithm>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/text.h"
#include "format/json/record_parser.h"
#include "format/json/window.h"

namespace landfall {
namespace {

using Layout = json::Chunk::Layout;

/// Whether at least half of the sample's lines look like whole records.
bool has_a_record_per_line(std::string_view sample, bool is_whole_file) {
  constexpr std::size_t most_lines = 64;
  std::size_t lines = 0;
  std::size_t records = 0;
  while (!sample.empty() && lines < most_lines && (is_whole_file || sample.contains('\n'))) {
    const std::string_view whole = sample.substr(0, sample.find('\n'));
    sample.remove_prefix(std::min(whole.size() + 1, sample.size()));
    const std::string_view line = trim(whole);
    if (line.empty()) continue;
    if (++lines == 1 && line.size() == 1 && json::is_opener(line.front())) return false;
    if (json::is_opener(line.front()) && json::is_closer(line.back())) ++records;
  }
  return records > 0 && records * 2 >= lines;
}

/// The path to the first array of objects within a minified value, looking only at the first member of each object.
std::optional<std::string> path_to_records(std::string path, std::string_view value) {
  while (value.starts_with("{\"") && value.contains("\":")) {
    const std::size_t key_end = value.find("\":");
    path += fmt::format(".{}", value.substr(2, key_end - 2));
    value.remove_prefix(key_end + 2);
  }
  return value.starts_with("[{") ? std::optional(path) : std::nullopt;
}

/// For a file of one row, which may really be a wrapper around many.
std::optional<Notice> wrapper_notice(const Batch& batch) {
  for (std::size_t index = 0; index < batch.columns.size(); ++index) {
    const auto& column = std::get<TextColumn>(batch.columns[index]);
    if (column.cell(0).kind != CellKind::json || !column.text(0).contains("[{")) continue;
    const auto path = path_to_records((*batch.names)[index], column.text(0));
    return Notice{"json.single_object",
                  fmt::format("The file is a single object, so it was read as one row. If its rows are the objects in "
                              "an array inside it, set read.records to {}.",
                              path ? excerpt(*path) : "that array's dotted path")};
  }
  return std::nullopt;
}

class JsonReader final : public Reader {
 public:
  JsonReader(std::unique_ptr<Input> text, const ReadOptions& options) : options_(options), window_(std::move(text)) {
    path_ = options.records;
    if (path_ == "$" || path_.starts_with("$.")) path_.remove_prefix(std::min<std::size_t>(2, path_.size()));
    window_.has_more();
    const bool by_line = has_a_record_per_line(window_.held(), window_.holds_all());
    if (!path_.empty() || starts_array_of_rows(by_line)) {
      layout_ = Layout::first_elements;
    } else {
      layout_ = by_line ? Layout::lines : Layout::sequence;
    }
    settings.emplace_back("format", "json");
    if (!path_.empty()) settings.emplace_back("records", options.records);
  }

  std::optional<Piece> next() override {
    std::optional<json::Chunk> chunk = next_chunk();
    if (!chunk) return std::nullopt;
    Piece piece = [chunk = std::move(*chunk), &options = options_, names = names_]() mutable {
      return json::parse_records(std::move(chunk), options, *names);
    };
    const bool is_only_piece = !std::exchange(started_, true) && !has_arrays() && !window_.has_more();
    if (!is_only_piece) return piece;
    Batch batch = piece();
    if (batch.rows == 1 && batch.bad_rows.empty()) {
      if (auto notice = wrapper_notice(batch)) notices.push_back(*std::move(notice));
    }
    return [batch = std::move(batch)]() mutable { return std::move(batch); };
  }

 private:
  /// An object on the way to the records.
  struct Enclosure {
    std::string_view path;  ///< What is left of it below this object.
    std::vector<std::string> first_keys;
    std::string followed_key;
    std::uint64_t line = 0;
  };

  bool has_arrays() const { return layout_ == Layout::first_elements || layout_ == Layout::later_elements; }

  /// As opposed to a first row that is an array of values.
  bool starts_array_of_rows(bool by_line) const {
    const std::string_view text = window_.held();
    if (!text.starts_with('[')) return false;
    if (!json::takes_arrays(options_)) return true;
    const std::string_view inside = trim(text.substr(1));
    if (by_line && inside.contains('\n')) return false;
    return inside.empty() || inside.front() == '[' || inside.front() == ']' || (inside.front() == '{' && !by_line);
  }

  std::optional<json::Chunk> next_chunk() {
    if (!has_arrays()) return window_.has_more() ? std::optional(window_.take_chunk(layout_)) : std::nullopt;
    while (!in_array_ || window_.take(']')) {
      in_array_ = find_array();
      layout_ = Layout::first_elements;
      if (!in_array_) return std::nullopt;
    }
    if (!window_.has_more() || window_.held().front() == '}') throw window_.unexpected("a comma or ]");
    return window_.take_chunk(std::exchange(layout_, Layout::later_elements));
  }

  /// Moves into the next array of records. A file may hold several documents, such as the pages of a response.
  bool find_array() {
    for (;;) {
      if (enclosures_.empty()) {
        if (!window_.has_more()) return false;
        if (enter(path_)) return true;
      } else if (window_.take('}')) {
        leave();
      } else if (pass_member()) {
        return true;
      }
    }
  }

  /// Enters the value that `path` is relative to, and says whether that is the array.
  bool enter(std::string_view path) {
    if (window_.take(path.empty() ? '[' : '{')) {
      if (!path.empty()) enclosures_.push_back({.path = path, .line = window_.line()});
      return path.empty();
    }
    if (window_.held().empty() || path_.empty()) throw window_.unexpected("the end of the file");
    throw no_records(fmt::format("it leads to {} rather than {}", excerpt(window_.held().substr(0, 24), 20),
                                 path.empty() ? "an array" : "an object"),
                     "Set read.records to the dotted path of the array that holds the rows.", window_.line());
  }

  bool pass_member() {
    constexpr std::size_t most_suggestions = 20;
    Enclosure& object = enclosures_.back();
    if (!object.first_keys.empty()) window_.expect(',', "a comma or }");
    const std::string key = window_.take_key();
    if (object.first_keys.size() < most_suggestions) object.first_keys.push_back(key);
    // A key may itself hold dots.
    if (key.empty() || (object.path != key && !object.path.starts_with(key + '.'))) {
      window_.skip_value();
      return false;
    }
    if (!std::exchange(object.followed_key, key).empty()) {
      throw no_records(fmt::format("the key {} appears twice", excerpt(key)), "Ask the sender which one is meant.",
                       window_.line());
    }
    return enter(object.path.substr(std::min(key.size() + 1, object.path.size())));
  }

  void leave() {
    const Enclosure& object = enclosures_.back();
    if (object.followed_key.empty()) {
      const std::string_view key = object.path.substr(0, object.path.find('.'));
      throw no_records(fmt::format("this object has no key {}", excerpt(key)), suggest(key, object.first_keys),
                       object.line);
    }
    enclosures_.pop_back();
  }

  Error no_records(std::string_view why, std::string remedy, std::uint64_t line) const {
    return {Fault::bad_file,
            "json.no_records",
            fmt::format("read.records is {}, but {}.", excerpt(options_.records), why),
            std::move(remedy),
            {.line = line}};
  }

  const ReadOptions& options_;
  json::Window window_;
  std::shared_ptr<json::SharedNames> names_ = std::make_shared<json::SharedNames>();
  std::string_view path_;
  Layout layout_;
  std::vector<Enclosure> enclosures_;
  bool in_array_ = false;
  bool started_ = false;
};

}  // namespace

std::unique_ptr<Reader> open_json(std::unique_ptr<Input> text, const ReadOptions& options) {
  return std::make_unique<JsonReader>(std::move(text), options);
}

}  // namespace landfall
