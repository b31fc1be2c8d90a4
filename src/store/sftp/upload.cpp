#include <condition_variable>

#include "store/outcome.h"
#include "store/sftp/operations.h"
#include "store/sftp/streams.h"

namespace landfall::sftp {
namespace {

constexpr std::size_t write_bytes = 261'120;
constexpr std::size_t most_waiting = 8;
constexpr std::size_t most_unconfirmed = 32;

/// One file's upload. Its destructor waits for its job, so that no write lands after a later use of the path.
class Upload final : public Output {
 public:
  Upload(Pool& pool, std::string path, std::optional<std::uint64_t> append_at, std::string place)
      : pool_(pool), path_(std::move(path)), place_(std::move(place)) {
    std::vector<Job> jobs;
    jobs.push_back({.run = [this, append_at](Channel& channel) { return send(channel, append_at); },
                    .done = [this](Result<void> outcome) { change([&] { outcome_ = std::move(outcome); }); },
                    .stream = this});
    pool_.submit(std::move(jobs));
    wait_until([&] { return opened_; });
  }

  ~Upload() override {
    change([&] {
      waiting_.clear();
      ended_ = true;
    });
    pool_.wake();
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return outcome_.has_value(); });
  }

  void write(std::string_view bytes) override {
    while (!bytes.empty()) {
      const std::string_view part = bytes.substr(0, write_bytes - piece_.size());
      piece_.reserve(write_bytes);
      piece_.append(part);
      bytes.remove_prefix(part.size());
      if (piece_.size() == write_bytes) hand_over(false);
    }
  }

  void finish() override {
    hand_over(true);
    wait_until([] { return false; });
  }

 private:
  template <class Change>
  void change(const Change& make) {
    const std::lock_guard lock(mutex_);
    make();
    changed_.notify_one();
  }

  /// Also returns once the job has ended well, and throws if it has failed.
  template <class Condition>
  void wait_until(const Condition& holds) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return outcome_ || holds(); });
    if (!outcome_ || outcome_->has_value()) return;
    Error error = outcome_->error();
    error.where.file = place_;
    throw std::move(error);
  }

  void hand_over(bool last) {
    wait_until([&] { return waiting_.size() < most_waiting; });
    bool asleep = false;
    change([&] {
      waiting_.push_back(std::move(piece_));
      ended_ = last;
      asleep = std::exchange(asleep_, false);
    });
    if (asleep) pool_.wake();
  }

  Steps<void> send(Channel& channel, std::optional<std::uint64_t> append_at) {
    Steps<Handle> opening = append_at ? open_to_append(channel, path_, *append_at)
                                      : channel.open(path_, for_replacing, Channel::Hold::for_stream);
    Handle file = co_await opening;
    change([&] { opened_ = true; });
    std::deque<Steps<void>> unconfirmed;
    std::uint64_t offset = append_at.value_or(0);
    for (bool ended = false; !ended;) {
      std::deque<Buffer> pieces;
      change([&] {
        pieces.swap(waiting_);
        ended = ended_;
        asleep_ = pieces.empty();
      });
      if (pieces.empty() && !ended) co_await channel.until_woken();
      for (const Buffer& piece : pieces) {
        unconfirmed.push_back(write_range(channel, file, offset, piece.view()));
        offset += piece.size();
      }
      while (!unconfirmed.empty() &&
             (ended || unconfirmed.size() > most_unconfirmed || unconfirmed.front().await_ready())) {
        co_await unconfirmed.front();
        unconfirmed.pop_front();
      }
    }
    (co_await file.close()).expect(Type::status, "write");
  }

  Pool& pool_;
  std::string path_;
  std::string place_;
  Buffer piece_;

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Buffer> waiting_;
  bool opened_ = false;
  bool asleep_ = false;
  bool ended_ = false;
  std::optional<Result<void>> outcome_;
};

}  // namespace

std::unique_ptr<Output> upload(Pool& pool, const std::string& path, std::optional<std::uint64_t> append_at,
                               std::string place) {
  return std::make_unique<Upload>(pool, path, append_at, std::move(place));
}

}  // namespace landfall::sftp
