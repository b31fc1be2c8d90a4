#pragma once

#include <cstddef>
#include <deque>
#include <exception>
#include <expected>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <utility>
#include <vector>

namespace landfall {

/// Columns that can each be decoded only from front to back, shared by pieces that each want one slice of them all.
/// Pieces on different threads work on different lanes, so a single huge row group keeps many cores busy while only
/// the slices of the pieces under way are in memory.
template <class Slice>
class Lanes {
 public:
  /// `next` gives a lane's slices in order. Add all lanes before the first `take`.
  void add(std::move_only_function<Slice()> next) { lanes_.emplace_back().next = std::move(next); }

  /// Slice number `index` of every lane, or the exception of the first lane that fails. Once for each index, in any
  /// order and on any thread.
  std::vector<Slice> take(std::size_t index) {
    std::vector<std::optional<Outcome>> outcomes(lanes_.size());
    for (const bool wait : {false, true}) {
      for (std::size_t lane = 0; lane < lanes_.size(); ++lane) {
        if (outcomes[lane]) continue;
        std::unique_lock lock(lanes_[lane].mutex, std::try_to_lock);
        if (!lock && wait) lock.lock();
        if (lock) outcomes[lane] = lanes_[lane].take(index);
      }
    }
    std::vector<Slice> slices;
    slices.reserve(lanes_.size());
    for (std::optional<Outcome>& outcome : outcomes) {
      if (!*outcome) std::rethrow_exception(outcome->error());
      slices.push_back(std::move(**outcome));
    }
    return slices;
  }

 private:
  using Outcome = std::expected<Slice, std::exception_ptr>;

  struct Lane {
    Outcome take(std::size_t index) {
      if (auto kept = overtaken.extract(index)) return std::move(kept.mapped());
      while (!failure) {
        try {
          Slice slice = next();
          if (made++ == index) return slice;
          overtaken.emplace(made - 1, std::move(slice));
        } catch (...) {
          failure = std::current_exception();
        }
      }
      return std::unexpected(failure);
    }

    std::mutex mutex;
    std::move_only_function<Slice()> next;
    std::size_t made = 0;
    std::map<std::size_t, Slice> overtaken;  ///< Decoded on the way to a later one.
    std::exception_ptr failure;
  };

  std::deque<Lane> lanes_;
};

}  // namespace landfall
