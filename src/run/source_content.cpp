#include "run/source_content.h"

#include <fcntl.h>

#include <mutex>

#include "base/file.h"
#include "bytes/digest.h"

namespace landfall {
namespace {

class SourceContent final : public Content {
 public:
  SourceContent(Store& store, const FileInfo& file, Progress& progress)
      : store_(store), file_(file), progress_(progress) {}

  std::uint64_t size() const override { return file_.size; }

  std::size_t read_at(std::uint64_t offset, std::span<char> into) override {
    std::unique_lock lock(mutex_);
    if (!opened_) opened_ = std::make_shared<File>(file_.path, O_RDONLY);
    const std::shared_ptr<const File> opened = opened_;
    lock.unlock();
    return opened->read_at(offset, into);
  }

  std::unique_ptr<Input> open() override {
    const std::lock_guard lock(mutex_);
    return std::make_unique<Pass>(*this, digest_.empty());
  }

  std::string digest() override {
    std::unique_lock lock(mutex_);
    const bool unchecked = std::exchange(opened_, nullptr) != nullptr;
    if (digest_.empty()) {
      lock.unlock();
      Pass pass(*this, false);
      finish_first_pass(digest_of(pass));
      lock.lock();
    } else if (unchecked) {
      // Reading nothing from the end has the store check the version.
      store_.open(file_, file_.size)->read_all();
    }
    return digest_;
  }

 private:
  class Pass final : public LendingInput {
   public:
    Pass(SourceContent& content, bool hashes) : content_(content), digest_(hashes ? Digest::start() : nullptr) {}

    std::string_view borrow(std::span<char> room) override {
      std::string_view bytes;
      try {
        if (!input_) input_ = content_.store_.open(content_.file_, 0);
        bytes = input_->borrow(room);
      } catch (Error& error) {
        throw as_file_error(std::move(error));
      }
      content_.advance(offset_ += bytes.size());
      if (digest_) digest_->add(bytes);
      if (digest_ && bytes.empty()) content_.finish_first_pass(std::exchange(digest_, nullptr)->finish());
      return bytes;
    }

   private:
    SourceContent& content_;
    std::unique_ptr<Digest> digest_;
    std::unique_ptr<Input> input_;
    std::uint64_t offset_ = 0;
  };

  void advance(std::uint64_t offset) {
    const std::lock_guard lock(mutex_);
    if (offset > furthest_) progress_.bytes_read += offset - std::exchange(furthest_, offset);
  }

  void finish_first_pass(std::string digest) {
    const std::lock_guard lock(mutex_);
    if (digest_.empty()) ++progress_.files_read;
    digest_ = std::move(digest);
  }

  Store& store_;
  const FileInfo& file_;
  Progress& progress_;
  std::mutex mutex_;
  std::shared_ptr<const File> opened_;
  std::uint64_t furthest_ = 0;
  std::string digest_;
};

}  // namespace

std::shared_ptr<Content> source_content(Store& store, const FileInfo& file, Progress& progress) {
  return std::make_shared<SourceContent>(store, file, progress);
}

Error as_file_error(Error error) {
  if (error.fault == Fault::transient) error.fault = Fault::bad_file;
  return error;
}

}  // namespace landfall
