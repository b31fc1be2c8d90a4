#include "store/http/range_input.h"

#include <algorithm>
#include <deque>
#include <future>

#include "store/http/allowance.h"

namespace landfall {
namespace {

constexpr std::size_t first_range_bytes = std::size_t{1} << 20;
constexpr std::size_t range_bytes = std::size_t{8} << 20;

constinit Allowance read_ahead(std::uint64_t{56} << 20);

class RangeInput final : public LendingInput {
 public:
  explicit RangeInput(RangeSource source) : source_(std::move(source)), next_(source_.start) {}

  std::string_view borrow(std::span<char> room) override {
    if (taken_ == current_.size() && !advance()) return {};
    const std::string_view bytes = current_.view().substr(taken_, room.size());
    taken_ += bytes.size();
    return bytes;
  }

 private:
  bool advance() {
    taken_ = 0;
    Buffer spent = std::move(current_);
    if (next_ < source_.end) request(std::move(spent));
    while (next_ < source_.end && may_add_range()) request(Buffer());
    if (coming_.empty()) {
      if (!checked_) source_.check();
      checked_ = true;
      return false;
    }
    current_ = coming_.front().get();
    coming_.pop_front();
    window_ = std::min(window_ * 4, source_.most_at_once);
    return true;
  }

  bool may_add_range() { return coming_.size() < window_ && share_.covers(coming_.size() * range_bytes); }

  void request(Buffer space) {
    const std::size_t length =
        std::min<std::uint64_t>(next_ == source_.start ? first_range_bytes : range_bytes, source_.end - next_);
    coming_.push_back(std::async(std::launch::async, std::cref(source_.read), next_, length, std::move(space)));
    next_ += length;
  }

  RangeSource source_;
  Allowance::Share share_{read_ahead};
  std::uint64_t next_;
  std::size_t window_ = 1;
  Buffer current_;
  std::size_t taken_ = 0;
  bool checked_ = false;
  std::deque<std::future<Buffer>> coming_;  ///< Last, since destroying it waits for threads that use the rest.
};

}  // namespace

std::unique_ptr<Input> read_in_ranges(RangeSource source) { return std::make_unique<RangeInput>(std::move(source)); }

}  // namespace landfall
