#include "bytes/lookahead.h"

#include <algorithm>
#include <cstring>

namespace landfall {

std::string_view Lookahead::peek(std::size_t least) {
  const std::size_t left = held_.size() - taken_;
  if (left < least && !ended_) {
    if (left > 0) std::memmove(held_.data(), held_.data() + taken_, left);
    taken_ = 0;
    held_.resize(left);
    const std::size_t wanted = std::max(least - left, step_);
    held_.reserve(left + wanted);
    const std::size_t got = source_->fill({held_.data() + left, wanted});
    held_.resize(left + got);
    ended_ = got < wanted;
  }
  return held_.view().substr(taken_);
}

std::size_t Lookahead::read(std::span<char> into) {
  if (taken_ == held_.size()) return ended_ ? 0 : source_->read(into);
  const std::size_t count = held_.view().copy(into.data(), into.size(), taken_);
  taken_ += count;
  return count;
}

}  // namespace landfall
