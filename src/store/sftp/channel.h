#pragma once

#include <coroutine>
#include <deque>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "store/sftp/packets.h"
#include "store/sftp/steps.h"

namespace landfall::sftp {

class Channel;

/// A request that has been sent. Awaiting it gives the reply, or throws if the channel failed first.
class Request {
 public:
  Request(Channel& channel, std::uint32_t id) : channel_(&channel), id_(id) {}
  Request(Request&& other) noexcept : channel_(std::exchange(other.channel_, nullptr)), id_(other.id_) {}
  Request& operator=(Request&&) = delete;
  ~Request();

  bool await_ready() const;
  void await_suspend(std::coroutine_handle<> awaiting);
  Reply await_resume();

 private:
  friend class Handle;
  friend class Channel;

  Channel* channel_;
  std::uint32_t id_;
};

/// A file or folder that is open on the server. Destroying it closes it.
class Handle {
 public:
  Handle(Channel& channel, std::string id, bool counted) : channel_(&channel), id_(std::move(id)), counted_(counted) {}
  Handle(Handle&& other) noexcept { *this = std::move(other); }
  Handle& operator=(Handle&& other) noexcept;
  ~Handle();

  std::string_view id() const { return id_; }
  Request close();

 private:
  Channel* channel_ = nullptr;
  std::string id_;
  bool counted_ = false;
};

/// What a server says that it can do.
struct Abilities {
  bool posix_rename = false;
  bool fsync = false;
  std::size_t most_read = 32'768;
  std::size_t most_written = 32'768;
};

/// One SFTP session, which matches replies to any number of outstanding requests. It only turns bytes into bytes:
/// its owner carries them, and does everything on one thread.
class Channel {
 public:
  /// How long a handle is held. Those of a stream wait on its user, so nothing may wait for them in turn.
  enum class Hold { briefly, for_stream };

  /// With `sequential`, operations keep one file open and one read outstanding.
  explicit Channel(bool sequential) : sequential_(sequential), handle_ceiling_(sequential ? 1 : 256) {}

  /// Agrees on the version. `is_ready` turns true a round trip before this ends.
  Steps<void> start();
  bool is_ready() const { return ready_; }
  bool is_sequential() const { return sequential_; }
  const Abilities& abilities() const { return abilities_; }
  std::size_t most_handles() const { return std::min(handle_ceiling_, handle_limit_); }

  template <class... Values>
  Request send(Type type, const Values&... values) {
    const std::size_t start = begin_packet(type);
    (encode(outbox_, values), ...);
    return end_packet(start);
  }
  /// `into` must outlive the request.
  Request read(const Handle& file, std::uint64_t offset, std::span<char> into);

  /// Opens a file, or without `flags` a folder. If the server runs out of handles, it waits its turn.
  Steps<Handle> open(std::string_view path, std::optional<std::uint32_t> flags, Hold hold = Hold::briefly);

  /// Suspends until `wake`, or until a handle is free.
  struct Parked : std::suspend_always {
    void await_suspend(std::coroutine_handle<> parked) const { queue.push_back(parked); }
    void await_resume() const;
    bool await_ready() const noexcept { return channel.failure_.has_value(); }

    const Channel& channel;
    std::deque<std::coroutine_handle<>>& queue;
  };
  Parked until_woken() { return {{}, *this, sleepers_}; }
  void wake();

  /// Takes bytes from the server. It resumes nothing, so it is safe inside the transport's callbacks.
  void receive(std::string_view bytes) noexcept;
  /// Resumes whatever can go on, and says whether there was any.
  bool resume();
  std::string_view unsent() const { return std::string_view(outbox_).substr(sent_); }
  void mark_sent(std::size_t count);
  bool awaits_replies() const { return unanswered_ > 0; }

  const std::optional<Error>& failure() const { return failure_; }
  /// Makes every request, present and future, throw `error`, and so ends all conversations.
  void fail(const Error& error);

 private:
  friend class Request;
  friend class Handle;

  struct Slot {
    std::optional<Reply> reply;
    std::coroutine_handle<> awaiting;
    std::span<char> into;
    bool abandoned = false;
    bool frees_handle = false;
  };

  std::size_t begin_packet(Type type);
  Request end_packet(std::size_t start);
  void parse(std::string_view& bytes);
  void copy_data(std::string_view& bytes);
  Slot& unanswered_slot(std::uint32_t id);
  void answer(std::uint32_t id, Reply reply);

  bool sequential_;
  bool ready_ = false;
  Abilities abilities_;
  std::optional<Error> failure_;

  /// INIT and VERSION carry the version, 3, where other packets carry their number.
  std::uint32_t next_id_ = 3;
  std::unordered_map<std::uint32_t, Slot> slots_;
  std::size_t unanswered_ = 0;
  std::deque<std::uint32_t> answered_;
  std::deque<std::coroutine_handle<>> sleepers_;

  std::string outbox_;
  std::size_t sent_ = 0;
  std::string inbox_;
  struct {
    std::uint32_t id = 0;
    std::size_t size = 0;
    std::size_t received = 0;
  } data_;  ///< The DATA packet that is arriving.

  std::size_t handle_ceiling_;
  std::size_t handle_limit_ = SIZE_MAX;  ///< Learnt from refusals.
  std::size_t handles_asked_ = 0;        ///< Open, or being opened.
  std::size_t handles_open_ = 0;
  std::deque<std::coroutine_handle<>> handle_queue_;
};

}  // namespace landfall::sftp
