#include "target/store_files.h"

#include <algorithm>

#include "base/path.h"
#include "bytes/digest.h"
#include "store/outcome.h"

namespace landfall {
namespace {

constexpr std::size_t block_bytes = std::size_t{256} << 10;

}  // namespace

std::vector<std::optional<FileInfo>> find_files(Store& store, std::span<const std::string> paths) {
  std::vector<std::optional<FileInfo>> files;
  if (paths.empty()) return files;
  for (Result<FileInfo>& found : store.stat(paths)) {
    if (!found && found.error().fault != Fault::missing) throw std::move(found).error();
    files.push_back(found && !found->is_folder ? std::optional(std::move(*found)) : std::nullopt);
  }
  return files;
}

std::optional<FileInfo> find_file(Store& store, const std::string& path) {
  return find_files(store, {&path, 1}).front();
}

std::vector<FileInfo> files_starting(Store& store, const std::vector<std::string>& folders, const std::string& prefix) {
  std::vector<ListRequest> requests;
  requests.reserve(folders.size());
  for (const std::string& folder : folders) requests.push_back({folder, prefix});
  std::vector<FileInfo> files;
  for (auto& listing : store.list(requests)) {
    if (!listing && listing.error().fault == Fault::missing) continue;
    for (FileInfo& file : value_or_throw(std::move(listing))) {
      if (!file.is_folder && base_name(file.path).starts_with(prefix)) files.push_back(std::move(file));
    }
  }
  return files;
}

void RangeReader::read(std::uint64_t offset, std::uint64_t size, const std::function<void(std::string_view)>& take) {
  if (size == 0) return;
  if (!input_ || offset < position_ || offset - position_ > small_file_bytes) {
    input_ = store_.open(file_, offset);
    position_ = offset;
  }
  for (; position_ < offset + size; position_ += block_.size()) {
    const bool is_wanted = position_ >= offset;
    block_.resize(std::min((is_wanted ? offset + size : offset) - position_, block_bytes));
    if (input_->fill(block_.span()) < block_.size()) throw changed_while_read(store_.place(file_.path));
    if (is_wanted) take(block_.view());
  }
}

std::string RangeReader::fingerprint(std::uint64_t offset, std::uint64_t size) {
  const auto digest = Digest::start();
  read(offset, size, [&](std::string_view block) { digest->add(block); });
  return digest->finish();
}

void for_each_line(Input& input, const std::function<void(std::string_view)>& take) {
  std::string unfinished;
  Buffer block;
  block.resize(block_bytes);
  while (const std::size_t count = input.read(block.span())) {
    std::string_view rest(block.data(), count);
    for (std::size_t end = 0; (end = rest.find('\n')) != std::string_view::npos; rest.remove_prefix(end + 1)) {
      const std::string_view line = unfinished.empty() ? rest.substr(0, end) : unfinished.append(rest, 0, end);
      if (!line.empty()) take(line);
      unfinished.clear();
    }
    unfinished += rest;
  }
  if (!unfinished.empty()) take(unfinished);
}

void throw_first(const std::vector<Result<void>>& results) {
  for (const Result<void>& result : results) value_or_throw(result);
}

}  // namespace landfall
