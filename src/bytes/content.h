#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "base/file.h"
#include "bytes/buffer.h"
#include "bytes/stream.h"

namespace landfall {

/// A whole file's bytes, which can be read again and again. Safe on any thread; it must outlive its Inputs.
class Content {
 public:
  virtual ~Content() = default;
  virtual std::uint64_t size() const = 0;
  /// Fills `into`, or less only at the end.
  virtual std::size_t read_at(std::uint64_t offset, std::span<char> into) = 0;
  /// From the start. Prefer this to `read_at`: a remote file streams through it without touching the disk.
  virtual std::unique_ptr<Input> open();
  /// The bytes, if they are in memory. Buffer::padding more may be read past them.
  virtual std::optional<std::string_view> in_memory() const { return std::nullopt; }
  /// The ledger's fingerprint. Free once an Input has reached the end. Call it after the last read: it throws
  /// Fault::changed if the file was not the same throughout.
  virtual std::string digest();
};

std::shared_ptr<Content> memory_content(Buffer bytes);

/// All that has been written to a local file.
std::shared_ptr<Content> file_content(File file);

/// Room on the local disk that vanishes with its last Content, and with the process.
class Spool {
 public:
  /// Where all spools of this process go; the system's temporary folder unless set.
  static void use_folder(std::filesystem::path folder);
  static std::filesystem::path folder();

  Spool();
  /// Stores the rest of `input`. One thread at a time.
  std::shared_ptr<Content> keep(Input& input);

 private:
  struct Shared;
  std::shared_ptr<Shared> shared_;
};

}  // namespace landfall
