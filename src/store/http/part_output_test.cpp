#include "store/http/part_output.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <vector>

namespace landfall {
namespace {

constexpr std::uint64_t mebibyte = std::uint64_t{1} << 20;

/// The sizes of the parts that hold so many bytes.
std::vector<std::uint64_t> parts_for(std::uint64_t bytes, std::uint64_t size_hint) {
  const PartPlan plan{.part_bytes = 8 * mebibyte, .most_parts = 10'000, .size_hint = size_hint};
  std::vector<std::uint64_t> parts;
  for (std::uint64_t held = 0; held < bytes; held += parts.back()) parts.push_back(part_size(plan, parts.size() + 1));
  return parts;
}

TEST(PartSize, TheLargestObjectFitsWhateverTheHint) {
  constexpr std::uint64_t largest = std::uint64_t{5} << 40;
  for (const std::uint64_t hint : {std::uint64_t{0}, mebibyte, largest / 1000, largest / 10, largest}) {
    const auto parts = parts_for(largest, hint);
    EXPECT_LE(parts.size(), 10'000U) << hint;
    EXPECT_LE(std::ranges::max(parts), 4000 * mebibyte) << hint;
  }
}

TEST(PartSize, PartsAreEqualWhenTheSizeIsKnown) {
  for (const std::uint64_t size : {9 * mebibyte, 40'000 * mebibyte, 3'000'000 * mebibyte + 1}) {
    const auto [least, most] = std::ranges::minmax(parts_for(size, size));
    EXPECT_EQ(least, most) << size;
  }
}

}  // namespace
}  // namespace landfall
