#include "format/parquet/footer.h"

#include <cstdint>
#include <cstring>
#include <string_view>
#include <vector>

#include "format/typed/typed_batch.h"

namespace landfall {
namespace {

/// Walks Thrift's compact encoding.
class Thrift {
 public:
  enum Kind { yes = 1, no, i8, i16, i32, i64, real, bytes, list, set, map, record };

  explicit Thrift(std::string_view text) : left_(text) {}

  std::uint64_t number() {
    std::uint64_t value = 0;
    for (int shift = 0; shift < 64; shift += 7) {
      const std::uint8_t next = byte();
      value |= static_cast<std::uint64_t>(next & 0x7F) << shift;
      if (next < 0x80) return value;
    }
    throw unreadable();
  }

  /// Calls `take(id, kind)` for each of a record's fields until it returns false.
  void fields(auto take) {
    std::uint64_t id = 0;
    for (std::uint8_t head = byte(); head != 0; head = byte()) {
      id = head >> 4 != 0 ? id + (head >> 4) : number() / 2;
      if (!take(id, head & 15)) return;
    }
  }

  /// Calls `take(kind)` for each of a list's items.
  void items(auto take) {
    const std::uint8_t head = byte();
    const int kind = head & 15;
    for (std::uint64_t left = head >> 4 != 15 ? head >> 4 : number(); left > 0; --left) take(kind <= no ? i8 : kind);
  }

  void skip(int kind, std::size_t depth = 0) {
    check_nesting(depth);
    if (kind == i8 || kind == real || kind == bytes) {
      advance(kind == i8 ? 1 : kind == real ? sizeof(double) : number());
    } else if (kind == i16 || kind == i32 || kind == i64) {
      number();
    } else if (kind == list || kind == set) {
      items([&](int item) { skip(item, depth + 1); });
    } else if (kind == record) {
      fields([&](std::uint64_t, int field) { return skip(field, depth + 1), true; });
    } else if (kind != yes && kind != no) {
      throw unreadable();
    }
  }

 private:
  static Error unreadable() { return damaged_file("Parquet", "its footer cannot be read"); }

  const char* advance(std::uint64_t count) {
    if (count > left_.size()) throw unreadable();
    left_.remove_prefix(count);
    return left_.data() - count;
  }
  std::uint8_t byte() { return *advance(1); }

  std::string_view left_;
};

/// The schema is a list of nodes in depth-first order, each with its count of children.
void check_schema_depth(Thrift& footer) {
  constexpr std::uint64_t children_field = 5;
  std::vector<std::uint64_t> children_left;
  footer.items([&](int) {
    while (!children_left.empty() && children_left.back() == 0) children_left.pop_back();
    if (!children_left.empty()) --children_left.back();
    footer.fields([&](std::uint64_t id, int kind) {
      id == children_field&& kind == Thrift::i32 ? children_left.push_back(footer.number() / 2) : footer.skip(kind);
      return true;
    });
    // A list takes two nodes, so this is loose. The exact check comes once the schema is read.
    check_nesting(children_left.size() / 3);
  });
}

}  // namespace

void check_parquet_footer(Content& content) {
  constexpr std::uint64_t schema_field = 2;
  char tail[8] = {};
  if (content.size() < sizeof tail) return;
  const std::uint64_t end = content.size() - sizeof tail;
  content.read_at(end, tail);
  std::uint32_t size = 0;
  std::memcpy(&size, tail, sizeof size);
  const std::string_view magic(tail + sizeof size, sizeof tail - sizeof size);
  if (magic == "PARE") {
    throw Error(Fault::bad_file, "parquet.encrypted", "This file uses Parquet's own encryption, which cannot be read.",
                "Ask the sender for a plain file, or one encrypted whole with PGP.");
  }
  if (magic != "PAR1" || size > end) return;

  Buffer bytes;
  bytes.resize(size);
  bytes.resize(content.read_at(end - size, bytes.span()));
  Thrift footer(bytes.view());
  footer.fields([&](std::uint64_t id, int kind) {
    const bool is_schema = id == schema_field && kind == Thrift::list;
    is_schema ? check_schema_depth(footer) : footer.skip(kind);
    return !is_schema;
  });
}

}  // namespace landfall
