#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "bytes/stream.h"
#include "store/http/client.h"

namespace landfall {

/// A store's way to write one object. Each request that is passed in holds the bytes and their checksum.
class Upload {
 public:
  virtual ~Upload() = default;
  /// Writes an object that needs no parts.
  virtual void put_whole(HttpRequest content) = 0;

  virtual void begin() = 0;
  /// Parts count from 1, and several are sent at once. Returns the name by which `complete` knows it.
  virtual std::string put_part(std::size_t number, HttpRequest content) = 0;
  virtual void complete(std::span<const std::string> parts) = 0;
  virtual void abandon() = 0;
};

/// A PUT of these bytes, with the checksum by which the server refuses them if they are damaged on the way.
HttpRequest checked_content(std::string_view bytes);

struct PartPlan {
  std::uint64_t part_bytes = 0;  ///< Parts grow from this where the count would not suffice.
  std::size_t most_parts = 0;
  std::size_t most_at_once = 1;
  std::uint64_t size_hint = 0;
};

/// The size of part `number`, counted from 1.
std::uint64_t part_size(const PartPlan& plan, std::size_t number);

/// Sends parts while the caller writes on, in memory that all such writers share.
std::unique_ptr<Output> write_in_parts(std::unique_ptr<Upload> upload, const PartPlan& plan);

}  // namespace landfall
