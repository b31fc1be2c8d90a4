#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

namespace landfall {

/// Something that was inferred, skipped or changed, which the user may want to know.
struct Notice {
  std::string code;
  std::string message;
  std::string file;         ///< The first file, by name, that it holds for.
  std::uint64_t files = 0;  ///< How many times a file gave it.
  bool announced = false;   ///< It has been said already.
};

/// A run's notices. Equal ones merge, so keep file names out of messages. Safe on any thread.
class Notices {
 public:
  void add(std::string_view code, std::string_view message, std::string_view file = "");

  /// Adds a notice that cannot wait for the report, such as the reason for a wait. `on_urgent` gets it once.
  void announce(std::string_view code, std::string_view message);

  std::vector<Notice> all() const;

  std::function<void(std::string_view message)> on_urgent;

 private:
  bool record(std::string_view code, std::string_view message, std::string_view file, bool announced);

  mutable std::mutex mutex_;
  std::vector<Notice> notices_;
  std::map<std::string, std::size_t, std::less<>> index_by_message_;
};

}  // namespace landfall
