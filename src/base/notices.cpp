#include "base/notices.h"

namespace landfall {

bool Notices::record(std::string_view code, std::string_view message, std::string_view file, bool announced) {
  const std::lock_guard lock(mutex_);
  auto known = index_by_message_.find(message);
  const bool is_new = known == index_by_message_.end();
  if (is_new) {
    known = index_by_message_.emplace(message, notices_.size()).first;
    notices_.push_back({.code = std::string(code), .message = std::string(message), .announced = announced});
  }
  Notice& notice = notices_[known->second];
  if (!file.empty() && file != notice.file) {
    if (notice.files++ == 0 || file < notice.file) notice.file = file;
  }
  return is_new;
}

void Notices::add(std::string_view code, std::string_view message, std::string_view file) {
  record(code, message, file, false);
}

void Notices::announce(std::string_view code, std::string_view message) {
  if (record(code, message, "", on_urgent != nullptr) && on_urgent) on_urgent(message);
}

std::vector<Notice> Notices::all() const {
  const std::lock_guard lock(mutex_);
  return notices_;
}

}  // namespace landfall
