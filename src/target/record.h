#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "base/time.h"
#include "target/ledger.h"

/// Structs as lines of JSON. A struct lists its fields once, in a `describe` that serves writing and reading alike.
/// Empty and zero fields are left out, and text that is not UTF-8 is written as `{"escaped": "caf%E9"}`.
namespace landfall {

class Fields {
 public:
  using Description = std::function<void(Fields&)>;

  virtual ~Fields() = default;

  template <class Value>
  void operator()(std::string_view key, Value& value) {
    if constexpr (std::is_same_v<Value, std::string>) {
      text(key, value);
    } else if constexpr (std::is_same_v<Value, Instant>) {
      value = Instant(Duration(number(key, value.time_since_epoch().count())));
    } else if constexpr (std::is_scalar_v<Value>) {
      value = static_cast<Value>(number(key, static_cast<std::int64_t>(value)));
    } else {
      object(key, [&](Fields& inner) { describe(inner, value); });
    }
  }

  template <class Item>
  void operator()(std::string_view key, std::vector<Item>& items) {
    list(key, items.size(), [&](std::size_t index, Fields& inner) {
      if (index == items.size()) items.emplace_back();
      if constexpr (std::is_same_v<Item, std::string>) {
        inner("name", items[index]);
      } else {
        describe(inner, items[index]);
      }
    });
  }

 private:
  virtual void text(std::string_view key, std::string& value) = 0;
  virtual std::int64_t number(std::string_view key, std::int64_t value) = 0;
  virtual void object(std::string_view key, const Description& description) = 0;
  virtual void list(std::string_view key, std::size_t size, const std::function<void(std::size_t, Fields&)>& item) = 0;
};

void describe(Fields& fields, LedgerEntry& entry);

std::string write_fields(const Fields::Description& description);
/// Throws a fatal error that names `file` if `json` is no such record.
void read_fields(std::string_view json, std::string_view file, const Fields::Description& description);

/// Throws if a stored format's version is later than `known`.
void check_format_version(std::int64_t stored, std::int64_t known, std::string_view file);

template <class Record>
std::string to_record(const Record& record) {
  // Writing assigns each field only the value that it already has.
  return write_fields([&](Fields& fields) { describe(fields, const_cast<Record&>(record)); });
}

template <class Record>
Record from_record(std::string_view json, std::string_view file) {
  Record record;
  read_fields(json, file, [&](Fields& fields) { describe(fields, record); });
  return record;
}

}  // namespace landfall
