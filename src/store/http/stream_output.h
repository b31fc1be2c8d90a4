#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <span>

#include "bytes/stream.h"

namespace landfall {

/// Waits for the writer's next bytes. Returns 0 once it has finished, and throws if it has given up.
using BodySource = std::function<std::size_t(std::span<char> into)>;

/// Runs `send` on a thread of its own, where it pulls what is written. What it throws comes out of the Output.
std::unique_ptr<Output> write_as_stream(std::function<void(const BodySource&)> send);

}  // namespace landfall
