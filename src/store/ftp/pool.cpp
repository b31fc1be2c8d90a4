#include "store/ftp/pool.h"

#include "store/outcome.h"

namespace landfall::ftp {

std::unique_ptr<Session> Pool::borrow() {
  std::unique_lock lock(mutex_);
  ++waiting_;
  returned_.wait(lock, [&] { return refusal_ || !idle_.empty() || open_ < (proven_ ? most_ : 1); });
  --waiting_;
  if (refusal_) throw Error(*refusal_);
  if (idle_.empty()) {
    idle_.push_back(std::make_unique<Session>(settings_));
    ++open_;
  }
  auto session = std::move(idle_.back());
  idle_.pop_back();
  return session;
}

void Pool::use(const std::function<void(Session&)>& work) {
  while (true) {
    auto session = borrow();
    const auto outcome = outcome_of([&] { work(*session); });
    const bool turned_away = !outcome && session->was_turned_away();
    if (turned_away) session.reset();
    const std::lock_guard lock(mutex_);
    returned_.notify_all();
    if (!turned_away) {
      proven_ = true;
      idle_.push_back(std::move(session));
    } else if (--open_ > 0) {
      // Servers word their limit on connections as anything from 421 to a failed login.
      most_ = open_;
      continue;
    } else if (outcome.error().fault != Fault::transient) {
      refusal_ = outcome.error();
    }
    return value_or_throw(outcome);
  }
}

bool Pool::is_contended() {
  const std::lock_guard lock(mutex_);
  return waiting_ > 0;
}

}  // namespace landfall::ftp
