#pragma once

#include <libssh/callbacks.h>

#include <chrono>
#include <list>

#include "store/sftp/pool.h"

namespace landfall::sftp {

/// One SSH connection: the loop that opens its channels, gives them the pool's jobs and carries their bytes.
class Link {
 public:
  Link(Pool& pool, Pool::Member& member, Session session);
  ~Link();

  /// Runs until the connection is lost or `stop` is requested, then ends its jobs and throws the reason.
  [[noreturn]] void serve(const std::stop_token& stop);

 private:
  using Clock = std::chrono::steady_clock;
  enum class Stage { opening, requesting, starting, working, refused };

  struct Lane {
    Link& link;
    Channel channel;
    ssh_channel raw = nullptr;  ///< Owned by the session.
    ssh_channel_callbacks_struct callbacks{};
    Stage stage = Stage::opening;
    std::optional<Steps<void>> start;
    std::size_t jobs = 0;
    std::uint64_t bytes = 0;
    std::vector<const void*> streams;
  };

  void add_lane();
  void set_up(Lane& lane);
  void refuse(Lane& lane);
  void take_jobs();
  /// Says whether anything was sent.
  bool flush(Lane& lane);
  static Detached run(Lane& lane, Job job);
  void wait();
  bool is_connected() const;
  std::size_t count(Stage stage) const;
  bool is_setting_up() const { return count(Stage::working) + count(Stage::refused) < lanes_.size(); }
  Error lost(std::string_view why) const;

  Pool& pool_;
  Pool::Member& member_;
  std::list<Lane> lanes_;  // Before the session, which calls back into them until it is gone.
  Session session_;
  std::unique_ptr<ssh_event_struct, void (*)(ssh_event)> events_{ssh_event_new(), ssh_event_free};
  bool rung_ = false;
  bool heard_ = false;
  bool expected_ = false;  ///< Whether an answer was due at the last wait.
  Clock::time_point silent_since_ = Clock::now();
  Duration round_trip_ = Duration::max();  ///< The shortest step of the first channel's set-up.
  Clock::time_point step_began_ = Clock::now();
};

}  // namespace landfall::sftp
