#include "store/ftp/streams.h"

#include <thread>

#include "store/outcome.h"

namespace landfall::ftp {
namespace {

constexpr std::size_t read_ahead_bytes = std::size_t{2} << 20;

class Download final : public Input {
 public:
  Download(Client& client, const FileInfo& file, std::uint64_t offset)
      : client_(client), thread_([this, file, offset] {
          auto outcome = outcome_of([&] { client_.read(file, offset, [&](std::string_view bytes) { keep(bytes); }); });
          const std::lock_guard lock(mutex_);
          outcome_ = std::move(outcome);
          changed_.notify_all();
        }) {}

  ~Download() override {
    const std::lock_guard lock(mutex_);
    abandoned_ = true;
    changed_.notify_all();
  }

  std::size_t read(std::span<char> into) override {
    if (used_ == current_.size()) {
      std::unique_lock lock(mutex_);
      changed_.wait(lock, [&] { return !ahead_.empty() || spool_read_ < spooled_ || outcome_; });
      if (ahead_.empty() && spool_read_ < spooled_) {
        const std::size_t count = spool_->read_at(spool_read_, into);
        spool_read_ += count;
        return count;
      }
      if (ahead_.empty()) value_or_throw(*outcome_);
      std::swap(current_, ahead_);
      ahead_.resize(0);
      used_ = 0;
      changed_.notify_all();
    }
    const std::size_t count = current_.view().copy(into.data(), into.size(), used_);
    used_ += count;
    return count;
  }

 private:
  void keep(std::string_view bytes) {
    std::unique_lock lock(mutex_);
    const auto can_go_on = [&] { return abandoned_ || spool_ || ahead_.size() < read_ahead_bytes; };
    while (!changed_.wait_for(lock, std::chrono::milliseconds(100), can_go_on)) {
      if (client_.is_contended()) spool_ = client_.spool_file();
    }
    if (abandoned_) throw Error(Fault::transient, "ftp.abandoned", "The file is no longer wanted.", "");
    if (spool_) {
      spool_->write_at(spooled_, bytes);
      spooled_ += bytes.size();
    } else {
      ahead_.append(bytes);
    }
    changed_.notify_all();
  }

  Client& client_;
  Buffer current_;
  std::size_t used_ = 0;

  std::mutex mutex_;
  std::condition_variable changed_;
  Buffer ahead_;
  std::optional<File> spool_;  ///< Once there is one, it takes the rest of the file.
  std::uint64_t spooled_ = 0;
  std::uint64_t spool_read_ = 0;
  bool abandoned_ = false;
  std::optional<Result<void>> outcome_;
  std::jthread thread_;
};

class Upload final : public Output {
 public:
  Upload(Client& client, std::string path) : client_(client), path_(std::move(path)), spool_(client.spool_file()) {}

  void write(std::string_view bytes) override {
    spool_.write_at(size_, bytes);
    size_ += bytes.size();
  }

  void finish() override {
    client_.write(path_, [&](std::uint64_t offset, std::span<char> into) { return spool_.read_at(offset, into); });
  }

 private:
  Client& client_;
  std::string path_;
  File spool_;
  std::uint64_t size_ = 0;
};

}  // namespace

std::unique_ptr<Input> download(Client& client, const FileInfo& file, std::uint64_t offset) {
  return std::make_unique<Download>(client, file, offset);
}

std::unique_ptr<Output> upload(Client& client, const std::string& path) {
  return std::make_unique<Upload>(client, path);
}

}  // namespace landfall::ftp
