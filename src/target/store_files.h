#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "store/store.h"

/// Short ways to use a store, for files that may or may not be there.
namespace landfall {

/// Nothing for a path where there is no file.
std::vector<std::optional<FileInfo>> find_files(Store& store, std::span<const std::string> paths);
std::optional<FileInfo> find_file(Store& store, const std::string& path);

/// The files directly in these folders whose names start with `prefix`. A missing folder has none.
std::vector<FileInfo> files_starting(Store& store, const std::vector<std::string>& folders, const std::string& prefix);

/// Reads stretches of one file. Those that follow each other closely share one request.
class RangeReader {
 public:
  RangeReader(Store& store, FileInfo file) : store_(store), file_(std::move(file)) {}

  void read(std::uint64_t offset, std::uint64_t size, const std::function<void(std::string_view block)>& take);
  std::string fingerprint(std::uint64_t offset, std::uint64_t size);

 private:
  Store& store_;
  FileInfo file_;
  std::unique_ptr<Input> input_;
  std::uint64_t position_ = 0;
  Buffer block_;
};

/// Gives each line that is not empty, without its line feed.
void for_each_line(Input& input, const std::function<void(std::string_view)>& take);

void throw_first(const std::vector<Result<void>>& results);

}  // namespace landfall
