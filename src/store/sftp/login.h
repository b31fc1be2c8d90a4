#pragma once

#include <libssh/libssh.h>

#include <atomic>
#include <memory>
#include <mutex>
#include <stop_token>

#include "store/sftp/settings.h"

namespace landfall::sftp {

struct EndSession {
  void operator()(ssh_session session) const;
};
using Session = std::unique_ptr<ssh_session_struct, EndSession>;

/// The code of the transient error for a server that cannot be reached.
constexpr std::string_view unreachable_code = "sftp.unreachable";

/// Makes SSH sessions to one server. Safe on any thread.
class Login {
 public:
  explicit Login(const Settings& settings) : settings_(settings) {}

  /// A session that does not block, whose host key is verified and whose user is logged in.
  Session connect(const std::stop_token& stop);

 private:
  Session connect_to_trusted_host(const std::stop_token& stop);
  /// Null if the settings give none. Decrypting it is slow, so it is done once.
  ssh_key private_key();

  const Settings& settings_;
  std::atomic<const char*> host_key_types_ = nullptr;  ///< Those that led to the pinned key, if the default did not.
  std::mutex mutex_;
  std::unique_ptr<ssh_key_struct, void (*)(ssh_key)> key_{nullptr, ssh_key_free};
};

}  // namespace landfall::sftp
