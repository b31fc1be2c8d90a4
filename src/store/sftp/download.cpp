#include <algorithm>
#include <condition_variable>
#include <cstring>
#include <map>

#include "store/sftp/operations.h"
#include "store/sftp/streams.h"

namespace landfall::sftp {
namespace {

/// The most that OpenSSH gives for one request.
constexpr std::uint64_t piece_bytes = 261'120;
constexpr std::size_t pieces_per_channel = channel_window / piece_bytes + 2;
constexpr std::uint64_t distant_read_ahead = std::uint64_t{64} << 20;
constexpr std::uint64_t nearby_read_ahead = std::uint64_t{8} << 20;
/// Until this much has been read, the reader may only want a sample.
constexpr std::uint64_t sample_bytes = 2 * channel_window;
constexpr std::uint64_t first_demand = 64 * channel_window;
constexpr std::uint64_t most_channels = 32;

/// What the reader shares with the channels that fetch for it. Each of those opens the file and claims piece after
/// piece, so a slow channel takes fewer, and one that cannot open the file is not missed.
class Transfer {
 public:
  Transfer(Pool& pool, FileInfo file, std::uint64_t offset)
      : pool_(pool), file_(std::move(file)), start_(offset), claimed_(offset), taken_(offset) {}

  /// One channel's part in the transfer.
  struct Share {
    bool started = false;
    bool responsible = false;  ///< It claimed pieces, so the bytes are only good if it ends well.
  };

  Steps<void> start_share(Channel& channel, Share& share) {
    share.started = true;
    change([&] { ++active_; });
    return fetch_pieces(channel, share.responsible);
  }

  void end_share(const Result<void>& outcome, const Share& share) {
    pool_.withdraw(this);
    change([&] {
      const bool responsible = share.responsible;
      active_ -= share.started ? 1 : 0;
      unchecked_ -= responsible ? 1 : 0;
      checked_ |= outcome.has_value();
      if (!outcome && !failure_ && (responsible || (active_ == 0 && !checked_))) failure_ = outcome.error();
    });
  }

  /// Swaps the used `piece` for the next, or for an empty one at the end.
  void next(Buffer& piece, std::size_t sharers) {
    std::unique_lock lock(mutex_);
    if (piece.capacity() > 0) spare_.push_back(std::move(piece));
    const auto has_ended = [&] { return taken_ >= file_.size && checked_ && unchecked_ == 0; };
    changed_.wait(lock, [&] { return arrived_.contains(taken_) || failure_ || has_ended(); });
    auto next = arrived_.extract(taken_);
    if (!next && failure_) throw Error(*failure_);
    piece = next ? std::move(next.mapped()) : Buffer();
    taken_ += piece.size();

    const std::uint64_t allowed = (pool_.is_distant() ? distant_read_ahead : nearby_read_ahead) / sharers;
    read_ahead_ = std::max(channel_window, std::min(allowed, sample_bytes + 4 * (taken_ - start_)));
    const bool wake = starved_ && claimed_ - taken_ <= read_ahead_ * 3 / 4;
    starved_ &= !wake;
    lock.unlock();
    if (wake) pool_.wake();
  }

  void abandon() {
    pool_.withdraw(this);
    change([&] { abandoned_ = true; });
    pool_.wake();
  }

 private:
  struct Piece {
    std::uint64_t offset;
    Buffer bytes;
    std::optional<Steps<void>> reading;
  };

  template <class Change>
  void change(const Change& make) {
    const std::lock_guard lock(mutex_);
    make();
    changed_.notify_one();
  }

  Steps<void> fetch_pieces(Channel& channel, bool& responsible) {
    Handle file = co_await channel.open(file_.path, for_reading, Channel::Hold::for_stream);
    Steps<void> first_check = check_version(channel, file, file_);
    std::deque<Piece> pieces;
    for (bool first = true;; first = false) {
      bool more = true;
      while (pieces.size() < (channel.is_sequential() ? 1 : pieces_per_channel)) {
        auto claimed = claim(responsible, more);
        if (!claimed) break;
        Piece& piece = pieces.emplace_back(std::move(*claimed));
        piece.reading = read_range(channel, file, piece.offset, piece.bytes.span());
      }
      if (first) co_await first_check;
      if (pieces.empty() && !more) break;
      if (pieces.empty()) {
        co_await channel.until_woken();
        continue;
      }
      co_await *pieces.front().reading;
      deliver(std::move(pieces.front()));
      pieces.pop_front();
    }
    co_await finish_reading(channel, std::move(file), file_);
  }

  std::optional<Piece> claim(bool& responsible, bool& more) {
    const std::lock_guard lock(mutex_);
    more = claimed_ < file_.size && !abandoned_ && !failure_;
    if (!more) return std::nullopt;
    if (claimed_ - taken_ >= read_ahead_) {
      starved_ = true;
      return std::nullopt;
    }
    Piece piece{.offset = claimed_};
    if (!spare_.empty()) {
      piece.bytes = std::move(spare_.back());
      spare_.pop_back();
    }
    piece.bytes.resize(std::min(piece_bytes, file_.size - claimed_));
    claimed_ += piece.bytes.size();
    unchecked_ += std::exchange(responsible, true) ? 0 : 1;
    // Channels that are asleep have yet to check their handles, and will not be woken for more pieces.
    if (claimed_ == file_.size) pool_.wake();
    return piece;
  }

  void deliver(Piece piece) {
    const std::lock_guard lock(mutex_);
    arrived_.emplace(piece.offset, std::move(piece.bytes));
    if (piece.offset == taken_) changed_.notify_one();
  }

  Pool& pool_;
  const FileInfo file_;
  const std::uint64_t start_;

  std::mutex mutex_;
  std::condition_variable changed_;
  std::uint64_t claimed_;
  std::uint64_t taken_;
  std::uint64_t read_ahead_ = sample_bytes;
  std::map<std::uint64_t, Buffer> arrived_;
  std::vector<Buffer> spare_;
  std::size_t active_ = 0;
  std::size_t unchecked_ = 0;
  bool checked_ = false;
  bool starved_ = false;
  bool abandoned_ = false;
  std::optional<Error> failure_;
};

class Download final : public LendingInput {
 public:
  Download(Pool& pool, std::atomic<std::size_t>& downloads, const FileInfo& file, std::uint64_t offset,
           std::string place)
      : pool_(pool),
        downloads_(downloads),
        place_(std::move(place)),
        length_(file.size - std::min(offset, file.size)),
        transfer_(std::make_shared<Transfer>(pool, file, offset)) {
    std::vector<Job> jobs(std::clamp<std::uint64_t>(length_ / channel_window, 1, most_channels));
    for (Job& job : jobs) {
      const auto share = std::make_shared<Transfer::Share>();
      job = {.run = [=, transfer = transfer_](Channel& channel) { return transfer->start_share(channel, *share); },
             .done = [=, transfer = transfer_](const Result<void>& outcome) { transfer->end_share(outcome, *share); },
             .stream = transfer_.get()};
    }
    pool_.submit(std::move(jobs));
    pool_.expect(std::min(length_, first_demand), 0);
    ++downloads_;
  }

  ~Download() override {
    transfer_->abandon();
    --downloads_;
  }

  std::string_view borrow(std::span<char> room) override {
    if (used_ == piece_.size()) {
      used_ = 0;
      try {
        transfer_->next(piece_, downloads_);
      } catch (Error& error) {
        error.where.file = place_;
        throw;
      }
      if (given_ < sample_bytes && given_ + piece_.size() >= sample_bytes) pool_.expect(length_, 0);
      given_ += piece_.size();
    }
    const std::string_view bytes = piece_.view().substr(used_, room.size());
    used_ += bytes.size();
    return bytes;
  }

 private:
  Pool& pool_;
  std::atomic<std::size_t>& downloads_;
  std::string place_;
  std::uint64_t length_;
  std::shared_ptr<Transfer> transfer_;
  Buffer piece_;
  std::size_t used_ = 0;
  std::uint64_t given_ = 0;
};

}  // namespace

std::unique_ptr<Input> download(Pool& pool, std::atomic<std::size_t>& downloads, const FileInfo& file,
                                std::uint64_t offset, std::string place) {
  return std::make_unique<Download>(pool, downloads, file, offset, std::move(place));
}

}  // namespace landfall::sftp
