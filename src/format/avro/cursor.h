#pragma once

#include <cstddef>
#include <cstdint>
#include <exception>
#include <string_view>

#include "format/typed/typed_batch.h"

namespace landfall {

/// Reads Avro's primitive encodings, and never past the end of its bytes.
class AvroCursor {
 public:
  /// The bytes ended within a value. Where more may follow, that is no damage yet.
  struct RanOut : std::exception {
    const char* what() const noexcept override { return "a block ends within a value"; }
  };

  explicit AvroCursor(std::string_view bytes) : next_(bytes.data()), end_(bytes.data() + bytes.size()) {}

  std::size_t left() const { return end_ - next_; }

  std::int64_t integer() {
    std::uint64_t bits = 0;
    for (int shift = 0;; shift += 7) {
      if (next_ == end_) throw RanOut();
      const auto byte = static_cast<unsigned char>(*next_++);
      if (shift == 63 && byte > 1) damaged("a number has more than 64 bits");
      bits |= static_cast<std::uint64_t>(byte & 0x7F) << shift;
      if (byte < 0x80) return static_cast<std::int64_t>((bits >> 1) ^ -(bits & 1));
    }
  }

  std::size_t length() {
    const std::int64_t value = integer();
    if (value < 0) damaged("a length is negative");
    return value;
  }

  /// Which of a union's branches or an enum's symbols.
  std::size_t index(std::size_t count) {
    const auto value = static_cast<std::uint64_t>(integer());
    if (value >= count) damaged("a union's branch or an enum's symbol is not in the schema");
    return value;
  }

  /// How many entries of an array or map come next; none at its end.
  std::uint64_t entries() {
    const std::int64_t count = integer();
    if (count >= 0) return count;
    length();
    return -static_cast<std::uint64_t>(count);
  }

  std::string_view fixed(std::size_t size) {
    if (size > left()) throw RanOut();
    next_ += size;
    return {next_ - size, size};
  }

  std::string_view bytes() { return fixed(length()); }

  bool boolean() {
    const char byte = fixed(1).front();
    if (byte != 0 && byte != 1) damaged("a boolean is neither true nor false");
    return byte != 0;
  }

  template <class Real>
  Real real() {
    Real value = 0;
    fixed(sizeof value).copy(reinterpret_cast<char*>(&value), sizeof value);
    return value;
  }

 private:
  [[noreturn, gnu::cold, gnu::noinline]] static void damaged(const char* detail) { throw damaged_file("Avro", detail); }

  const char* next_;
  const char* end_;
};

}  // namespace landfall
