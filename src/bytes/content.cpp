#include "bytes/content.h"

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "base/file.h"
#include "bytes/digest.h"

namespace landfall {
namespace {

std::filesystem::path spool_folder;

class ContentInput final : public Input {
 public:
  explicit ContentInput(Content& content) : content_(content) {}
  std::size_t read(std::span<char> into) override {
    const std::size_t count = content_.read_at(offset_, into);
    offset_ += count;
    return count;
  }

 private:
  Content& content_;
  std::uint64_t offset_ = 0;
};

class MemoryContent final : public Content {
 public:
  explicit MemoryContent(Buffer bytes) : bytes_(std::move(bytes)) { bytes_.reserve(0); }
  std::uint64_t size() const override { return bytes_.size(); }
  std::size_t read_at(std::uint64_t offset, std::span<char> into) override {
    return offset >= bytes_.size() ? 0 : bytes_.view().copy(into.data(), into.size(), offset);
  }
  std::optional<std::string_view> in_memory() const override { return bytes_.view(); }

 private:
  Buffer bytes_;
};

class SpooledContent final : public Content {
 public:
  SpooledContent(std::shared_ptr<const File> file, std::uint64_t start, std::uint64_t size)
      : file_(std::move(file)), start_(start), size_(size) {}
  std::uint64_t size() const override { return size_; }
  std::size_t read_at(std::uint64_t offset, std::span<char> into) override {
    return offset >= size_ ? 0 : file_->read_at(start_ + offset, into.first(std::min(into.size(), size_ - offset)));
  }

 private:
  std::shared_ptr<const File> file_;
  std::uint64_t start_;
  std::uint64_t size_;
};

}  // namespace

std::unique_ptr<Input> Content::open() { return std::make_unique<ContentInput>(*this); }

std::string Content::digest() {
  const auto bytes = in_memory();
  return bytes ? fingerprint(*bytes) : digest_of(*open());
}

std::shared_ptr<Content> memory_content(Buffer bytes) { return std::make_shared<MemoryContent>(std::move(bytes)); }

std::shared_ptr<Content> file_content(File file) {
  const std::uint64_t size = file.size();
  return std::make_shared<SpooledContent>(std::make_shared<const File>(std::move(file)), 0, size);
}

struct Spool::Shared final : Output {
  std::optional<File> file;
  std::uint64_t end = 0;

  void write(std::string_view bytes) override {
    file->write_at(end, bytes);
    end += bytes.size();
  }
  void finish() override {}
};

void Spool::use_folder(std::filesystem::path folder) { spool_folder = std::move(folder); }

std::filesystem::path Spool::folder() {
  return spool_folder.empty() ? std::filesystem::temp_directory_path() : spool_folder;
}

Spool::Spool() : shared_(std::make_shared<Shared>()) {}

std::shared_ptr<Content> Spool::keep(Input& input) {
  if (!shared_->file) shared_->file = File::temporary(folder());
  const std::uint64_t start = shared_->end;
  const std::uint64_t size = pump(input, *shared_);
  return std::make_shared<SpooledContent>(std::shared_ptr<const File>(shared_, &*shared_->file), start, size);
}

}  // namespace landfall
