#include "bytes/expansion.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "base/text.h"

namespace landfall {
namespace {

constexpr const char* remedy = "If you trust the file, unpack it yourself and load what it holds.";

class MeteredInput final : public Input {
 public:
  MeteredInput(std::unique_ptr<Input> source, ExpansionShare share)
      : source_(std::move(source)), share_(std::move(share)) {}

  std::size_t read(std::span<char> into) override {
    const std::size_t count = source_->read(into);
    share_.add(count);
    return count;
  }

 private:
  std::unique_ptr<Input> source_;
  ExpansionShare share_;
};

}  // namespace

void Expansion::check(std::size_t layer, std::uint64_t bytes) const {
  if (layer >= most_layers) {
    throw Error(Fault::bad_file, "archive.too_deep",
                fmt::format("Archives and compression are nested deeper than the limit of {} layers.", most_layers),
                remedy);
  }
  if (bytes > std::max(free_bytes, packed_bytes * most_ratio) - unpacked_bytes_[layer]) {
    throw Error(Fault::bad_file, "archive.too_large",
                fmt::format("The file expands past the limit of {} times its size or {}, whichever is more.",
                            most_ratio, human_bytes(free_bytes)),
                remedy);
  }
}

void Expansion::add(std::size_t layer, std::uint64_t bytes) {
  check(layer, bytes);
  unpacked_bytes_[layer] += bytes;
}

std::unique_ptr<Input> ExpansionShare::meter(std::unique_ptr<Input> unpacked) const {
  return std::make_unique<MeteredInput>(std::move(unpacked), *this);
}

}  // namespace landfall
