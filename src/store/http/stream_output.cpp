#include "store/http/stream_output.h"

#include <condition_variable>
#include <exception>
#include <mutex>
#include <stdexcept>
#include <thread>

namespace landfall {
namespace {

class StreamOutput final : public Output {
 public:
  explicit StreamOutput(std::function<void(const BodySource&)> send)
      : sender_([this, send = std::move(send)] { run(send); }) {}

  ~StreamOutput() override {
    const std::lock_guard lock(mutex_);
    abandoned_ = true;
    changed_.notify_all();
  }

  void write(std::string_view bytes) override {
    std::unique_lock lock(mutex_);
    offered_ = bytes;
    changed_.notify_all();
    changed_.wait(lock, [&] { return offered_.empty() || ended_; });
    if (failure_) std::rethrow_exception(failure_);
    if (!offered_.empty()) throw std::logic_error("a stream's sender stopped before its end");
  }

  void finish() override {
    std::unique_lock lock(mutex_);
    finished_ = true;
    changed_.notify_all();
    changed_.wait(lock, [&] { return ended_; });
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  void run(const std::function<void(const BodySource&)>& send) {
    std::exception_ptr failure;
    try {
      send([this](std::span<char> into) { return take(into); });
    } catch (...) {
      failure = std::current_exception();
    }
    const std::lock_guard lock(mutex_);
    failure_ = failure;
    ended_ = true;
    changed_.notify_all();
  }

  std::size_t take(std::span<char> into) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return !offered_.empty() || finished_ || abandoned_; });
    if (abandoned_) throw std::runtime_error("abandoned");
    const std::size_t count = offered_.copy(into.data(), into.size());
    offered_.remove_prefix(count);
    if (offered_.empty()) changed_.notify_all();
    return count;
  }

  std::mutex mutex_;
  std::condition_variable changed_;
  std::string_view offered_;
  bool finished_ = false;
  bool abandoned_ = false;
  bool ended_ = false;
  std::exception_ptr failure_;
  std::jthread sender_;  ///< Last, so that it starts after the rest and ends before it.
};

}  // namespace

std::unique_ptr<Output> write_as_stream(std::function<void(const BodySource&)> send) {
  return std::make_unique<StreamOutput>(std::move(send));
}

}  // namespace landfall
