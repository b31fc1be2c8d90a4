#include "base/parallel.h"

#include <gtest/gtest.h>

#include <numeric>
#include <stdexcept>
#include <thread>
#include <vector>

namespace landfall {
namespace {

/// Runs 500 items, of which those from `first_bad` on throw their own number.
std::vector<int> run_items(std::size_t threads, int first_bad, std::string& error) {
  std::vector<int> order;
  int next = 0;
  try {
    run_in_order(threads, [&]() -> std::optional<ParallelStep> {
      if (next == 500) return std::nullopt;
      return [&, item = next++]() -> OrderedStep {
        if (item % 7 == 0) std::this_thread::yield();
        if (item >= first_bad) throw std::runtime_error(std::to_string(item));
        return [&, item] { order.push_back(item); };
      };
    });
  } catch (const std::runtime_error& thrown) {
    error = thrown.what();
  }
  return order;
}

TEST(RunInOrder, KeepsOrderAndThrowsTheEarliestError) {
  for (const std::size_t threads : {1, 2, 9}) {
    for (const int first_bad : {0, 140, 500}) {
      std::vector<int> expected(first_bad);
      std::iota(expected.begin(), expected.end(), 0);
      std::string error;
      EXPECT_EQ(run_items(threads, first_bad, error), expected);
      EXPECT_EQ(error, first_bad == 500 ? "" : std::to_string(first_bad));
    }
  }
}

}  // namespace
}  // namespace landfall
