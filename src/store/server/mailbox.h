#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>

namespace landfall {

/// Hands values from a connection's thread, which must never wait, to the threads that asked for them.
template <class T>
class Mailbox {
 public:
  void post(T value) {
    const std::lock_guard lock(mutex_);
    values_.push_back(std::move(value));
    posted_.notify_one();  // Under the lock, since the taker of the last value may destroy this.
  }

  T take() {
    std::unique_lock lock(mutex_);
    posted_.wait(lock, [&] { return !values_.empty(); });
    T value = std::move(values_.front());
    values_.pop_front();
    return value;
  }

 private:
  std::mutex mutex_;
  std::condition_variable posted_;
  std::deque<T> values_;
};

}  // namespace landfall
