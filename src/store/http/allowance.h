#pragma once

#include <atomic>
#include <cstdint>

namespace landfall {

/// Memory that all streams of one kind share for working ahead. A stream that gets none goes on one piece at a time
/// rather than waits, so any number can be open at once.
class Allowance {
 public:
  explicit constexpr Allowance(std::uint64_t bytes) : left_(bytes) {}

  /// What one stream holds. It is given back when the stream ends.
  class Share {
   public:
    explicit Share(Allowance& whole) : whole_(whole) {}
    Share(const Share&) = delete;
    Share& operator=(const Share&) = delete;
    ~Share() { whole_.left_ += bytes_; }

    /// Whether this share is, or can be made, so large.
    bool covers(std::uint64_t bytes) {
      if (bytes <= bytes_) return true;
      std::uint64_t left = whole_.left_;
      do {
        if (left < bytes - bytes_) return false;
      } while (!whole_.left_.compare_exchange_weak(left, left - (bytes - bytes_)));
      bytes_ = bytes;
      return true;
    }

   private:
    Allowance& whole_;
    std::uint64_t bytes_ = 0;
  };

 private:
  std::atomic<std::uint64_t> left_;
};

}  // namespace landfall
