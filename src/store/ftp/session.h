#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "store/ftp/settings.h"
#include "store/http/curl.h"

namespace landfall::ftp {

struct Reply {
  std::string verb;
  unsigned code = 0;
  std::string text;

  bool ok() const { return code >= 200 && code < 400; }
  /// The error for a command that failed. `action` is a verb, such as "read".
  Error refusal(std::string_view action) const;
};

/// One control connection, made on first use and again when lost. One thread at a time. A refused command is
/// returned as its Reply; anything else that goes wrong throws.
class Session {
 public:
  using Sink = std::function<void(std::string_view)>;
  using Source = std::function<std::size_t(std::span<char>)>;

  explicit Session(const Settings& settings) : settings_(settings) { start_afresh(); }

  std::vector<Reply> commands(const std::vector<std::string>& lines);
  /// The folder that a login starts in.
  std::string home();
  /// Sends `command`, such as MLSD, from inside a folder. Returns the reply to CWD if that failed.
  Reply list(const std::string& folder, const char* command, std::string& text);
  /// Asks for the file's size and time afterwards, and returns the second reply if all went well.
  Reply retrieve(const std::string& path, std::uint64_t offset, const Sink& sink);
  Reply store(const std::string& path, const Source& source);

  /// Whether the last call failed before it was logged in, and so did nothing.
  bool was_turned_away() const { return turned_away_; }

 private:
  void start_afresh();
  void prepare(std::string_view path);
  /// Returns the refusal of a command that ended the transfer, if one did.
  std::optional<Reply> perform();
  Error failure_to_log_in(CURLcode code) const;
  void overhear(curl_infotype kind, std::string_view line);

  const Settings& settings_;
  std::optional<Curl> curl_;
  /// After some failures libcurl keeps a connection whose replies no longer line up with its commands.
  bool in_step_ = false;
  std::vector<Reply> replies_;  ///< Of the current transfer, with the last answer to each command.
  const Sink* sink_ = nullptr;
  const Source* source_ = nullptr;
  std::exception_ptr thrown_;
  bool logged_in_ = false;
  bool turned_away_ = false;
};

}  // namespace landfall::ftp
