#pragma once

#include <cstddef>
#include <functional>
#include <optional>

namespace landfall {

/// The cores that this process may use. LANDFALL_THREADS overrides it.
std::size_t core_count();

/// Calls `work(0..count-1)` on up to `threads` threads, the caller's among them. After a failure no new index
/// starts, and the exception of the lowest index is thrown.
void parallel_for(std::size_t count, std::size_t threads, const std::function<void(std::size_t)>& work);

using OrderedStep = std::move_only_function<void()>;
using ParallelStep = std::move_only_function<OrderedStep()>;

/// A three-part pipeline. `next` runs on one thread at a time until it returns nothing; what it returns runs on any
/// thread; and what that returns runs on one thread at a time, in `next`'s order. At most two items per thread are
/// under way. The exception that is thrown is the earliest in that order, whatever the thread count.
void run_in_order(std::size_t threads, const std::function<std::optional<ParallelStep>()>& next);

}  // namespace landfall
