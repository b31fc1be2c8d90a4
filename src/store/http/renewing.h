#pragma once

#include <algorithm>
#include <chrono>
#include <functional>
#include <mutex>
#include <utility>

#include "base/time.h"
#include "store/outcome.h"

namespace landfall {

template <class T>
struct Expiring {
  T value;
  Instant expires = Instant::max();
};

/// Credentials that are obtained on first use, and again before they expire. Safe on any thread.
template <class T>
class Renewing {
 public:
  explicit Renewing(std::function<Expiring<T>()> obtain) : obtain_(std::move(obtain)) {}

  T get() {
    using namespace std::chrono_literals;
    const std::lock_guard lock(mutex_);
    if (now() >= renew_at_) {
      held_ = outcome_of(obtain_);
      if (held_) {
        renew_at_ = held_->expires - std::clamp<Duration>((held_->expires - now()) / 2, 0s, 5min);
      } else {
        // The threads that waited share the failure, so that a rejected login is tried once.
        renew_at_ = now() + (held_.error().fault == Fault::transient ? 50ms : 10s);
      }
    }
    return value_or_throw(held_).value;
  }

  /// Has the next `get` obtain new ones, unless another thread has done so already.
  void discard(const T& lapsed) {
    const std::lock_guard lock(mutex_);
    if (held_ && held_->value == lapsed) renew_at_ = Instant::min();
  }

 private:
  std::function<Expiring<T>()> obtain_;
  std::mutex mutex_;
  Result<Expiring<T>> held_;
  Instant renew_at_ = Instant::min();
};

}  // namespace landfall
