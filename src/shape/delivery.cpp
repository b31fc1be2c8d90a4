#include "shape/delivery.h"

#include <utility>

namespace landfall {

void Delivery::fail(Error error) {
  std::string& file = error.where.file;
  // A parser names at most a member of an archive. Stores name a whole place, which may be the target's.
  const bool is_member = !file.empty() && !file.starts_with('/') && !file.contains("://");
  if (!concerns_one_file(error)) throw std::move(error);
  if (is_member) {
    file = place + "!" + file;
  } else if (!file.starts_with(place)) {
    if (!file.empty() && !place.ends_with(file)) error.cause = file + ": " + error.cause;
    file = place;
  }
  if (!failure) failure = std::move(error);
}

}  // namespace landfall
