#include "target/record.h"

#include <fmt/format.h>
#include <simdjson.h>

#include "base/error.h"
#include "base/text.h"
#include "format/json/json_string.h"

namespace landfall {
namespace {

class FieldWriter final : public Fields {
 public:
  Buffer json;

  void write(const Description& description) {
    json.append("{");
    description(*this);
    json.append("}");
  }

 private:
  void start(std::string_view key) {
    json.append(json.view().ends_with('{') ? "\"" : ",\"");
    json.append(key);
    json.append("\":");
  }

  void text(std::string_view key, std::string& value) override {
    if (value.empty()) return;
    if (!simdjson::validate_utf8(value)) {
      std::string escaped = percent_encode(value, "/:@ ,");
      return object(key, [&](Fields& inner) { inner("escaped", escaped); });
    }
    start(key);
    append_json_string(json, value);
  }

  std::int64_t number(std::string_view key, std::int64_t value) override {
    if (value != 0) {
      start(key);
      const fmt::format_int digits(value);
      json.append({digits.data(), digits.size()});
    }
    return value;
  }

  void object(std::string_view key, const Description& description) override {
    start(key);
    write(description);
  }

  void list(std::string_view key, std::size_t size, const std::function<void(std::size_t, Fields&)>& item) override {
    if (size == 0) return;
    start(key);
    for (std::size_t index = 0; index < size; ++index) {
      json.append(index == 0 ? "[" : ",");
      write([&](Fields& inner) { item(index, inner); });
    }
    json.append("]");
  }
};

class FieldReader final : public Fields {
 public:
  explicit FieldReader(simdjson::dom::object object) : object_(object) {}

 private:
  bool find(std::string_view key, simdjson::dom::element& value) const {
    return object_.at_key(key).get(value) == simdjson::SUCCESS;
  }

  void text(std::string_view key, std::string& value) override {
    simdjson::dom::element stored;
    if (!find(key, stored)) return;
    value = stored.is_string() ? std::string(stored.get_string().value())
                               : percent_decode(stored["escaped"].get_string().value());
  }

  std::int64_t number(std::string_view key, std::int64_t /*value*/) override {
    simdjson::dom::element stored;
    return find(key, stored) ? stored.get_int64().value() : 0;
  }

  void object(std::string_view key, const Description& description) override {
    simdjson::dom::element stored;
    if (!find(key, stored)) return;
    FieldReader inner(stored.get_object().value());
    description(inner);
  }

  void list(std::string_view key, std::size_t /*size*/,
            const std::function<void(std::size_t, Fields&)>& item) override {
    simdjson::dom::element stored;
    if (!find(key, stored)) return;
    const simdjson::dom::array items = stored.get_array().value();
    std::size_t index = 0;
    for (const simdjson::dom::element element : items) {
      FieldReader inner(element.get_object().value());
      item(index++, inner);
    }
  }

  simdjson::dom::object object_;
};

}  // namespace

void describe(Fields& fields, LedgerEntry& entry) {
  fields("place", entry.place);
  fields("name", entry.name);
  fields("version", entry.version);
  fields("digest", entry.digest);
  fields("trust", entry.trust);
  fields("bytes", entry.bytes);
  fields("modified", entry.modified);
  fields("path_date", entry.path_date);
  fields("rows", entry.rows);
  fields("rejected", entry.rejected);
  fields("committed", entry.committed);
  fields("run", entry.run);
  fields("task", entry.task);
  fields("source", entry.source);
}

std::string write_fields(const Fields::Description& description) {
  FieldWriter writer;
  writer.json.reserve(512);
  writer.write(description);
  return std::string(writer.json.view());
}

void read_fields(std::string_view json, std::string_view file, const Fields::Description& description) {
  thread_local simdjson::dom::parser parser;
  try {
    FieldReader reader(parser.parse(json.data(), json.size()).get_object().value());
    description(reader);
  } catch (const simdjson::simdjson_error&) {
    throw Error(Fault::fatal, "state.damaged",
                fmt::format("This is not a record that landfall wrote: {}.", excerpt(json)),
                "Restore the file from a backup, or remove it to have every file read again.", {std::string(file)});
  }
}

void check_format_version(std::int64_t stored, std::int64_t known, std::string_view file) {
  if (stored <= known) return;
  throw Error(Fault::fatal, "state.newer_version", "A later release of landfall wrote this file.",
              "Use that release, or a later one.", {std::string(file)});
}

}  // namespace landfall
