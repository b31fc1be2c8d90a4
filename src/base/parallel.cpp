#include "base/parallel.h"

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <cstdlib>
#include <exception>
#include <mutex>
#include <thread>
#include <vector>

#include "base/text.h"

namespace landfall {
namespace {

void on_threads(std::size_t threads, const std::function<void()>& work) {
  std::vector<std::jthread> others;
  for (std::size_t started = 1; started < threads; ++started) others.emplace_back(work);
  work();
}

OrderedStep throwing(std::exception_ptr error) {
  return [error = std::move(error)] { std::rethrow_exception(error); };
}

class OrderedPipeline {
 public:
  OrderedPipeline(std::size_t threads, const std::function<std::optional<ParallelStep>()>& next)
      : next_(next), slots_(2 * threads) {}

  void work() {
    while (true) {
      std::unique_lock taking(taking_);
      if (exhausted_ || !wait_for_room()) return;
      const std::size_t ticket = taken_++;
      OrderedStep result;
      try {
        std::optional<ParallelStep> step = next_();
        if (!step) {
          exhausted_ = true;
          return;
        }
        taking.unlock();
        result = (*step)();
      } catch (...) {
        exhausted_ = true;
        result = throwing(std::current_exception());
      }
      if (taking) taking.unlock();
      deliver(ticket, std::move(result));
    }
  }

  void throw_failure() const {
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  bool wait_for_room() {
    std::unique_lock lock(mutex_);
    room_.wait(lock, [&] { return failure_ || taken_ - finished_ < slots_.size(); });
    return !failure_;
  }

  /// Whoever fills the head slot runs it and all that are ready behind it.
  void deliver(std::size_t ticket, OrderedStep result) {
    std::unique_lock lock(mutex_);
    slots_[ticket % slots_.size()] = std::move(result);
    if (ticket != finished_) return;
    while (!failure_ && slots_[finished_ % slots_.size()]) {
      std::optional<OrderedStep>& head = slots_[finished_ % slots_.size()];
      std::exception_ptr error;
      lock.unlock();
      try {
        if (*head) (*head)();
      } catch (...) {
        error = std::current_exception();
      }
      head.reset();
      lock.lock();
      failure_ = error;
      ++finished_;
      room_.notify_all();
    }
  }

  const std::function<std::optional<ParallelStep>()>& next_;
  std::mutex taking_;
  std::size_t taken_ = 0;
  std::atomic<bool> exhausted_ = false;

  std::mutex mutex_;
  std::condition_variable room_;
  std::vector<std::optional<OrderedStep>> slots_;
  std::size_t finished_ = 0;
  std::exception_ptr failure_;
};

}  // namespace

std::size_t core_count() {
  static const std::size_t count = []() -> std::size_t {
    const char* chosen = std::getenv("LANDFALL_THREADS");
    if (const auto threads = parse_unsigned(chosen != nullptr ? chosen : "")) {
      return std::clamp<std::size_t>(*threads, 1, 1024);
    }
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
  }();
  return count;
}

void parallel_for(std::size_t count, std::size_t threads, const std::function<void(std::size_t)>& work) {
  std::atomic<std::size_t> next = 0;
  std::mutex mutex;
  std::size_t failed_at = count;
  std::exception_ptr failure;
  on_threads(std::min(count, threads), [&] {
    for (std::size_t index = 0; (index = next++) < count;) {
      try {
        work(index);
      } catch (...) {
        next = count;
        const std::lock_guard lock(mutex);
        if (index < failed_at) failure = std::current_exception();
        failed_at = std::min(failed_at, index);
      }
    }
  });
  if (failure) std::rethrow_exception(failure);
}

void run_in_order(std::size_t threads, const std::function<std::optional<ParallelStep>()>& next) {
  OrderedPipeline pipeline(std::max<std::size_t>(threads, 1), next);
  on_threads(threads, [&] { pipeline.work(); });
  pipeline.throw_failure();
}

}  // namespace landfall
