#pragma once

#include <memory>
#include <optional>
#include <string>

#include "bytes/content.h"
#include "bytes/expansion.h"
#include "bytes/stream.h"

namespace landfall {

/// The members of a zip or tar, in order. Damage throws Fault::bad_file. One thread at a time.
class Archive {
 public:
  struct Member {
    std::string name;
    bool is_link = false;
  };

  /// A zip's list of members is at its end, and only that shows it to be whole.
  static Archive zip(std::shared_ptr<Content> content, ExpansionShare share);
  static Archive tar(std::unique_ptr<Input> bytes, ExpansionShare share);

  /// Moves to the next member that is not a folder.
  std::optional<Member> next();
  /// The current member's bytes, until `next` is called again. It may outlive this.
  std::unique_ptr<Input> open();

 private:
  struct State;
  explicit Archive(std::shared_ptr<State> state) : state_(std::move(state)) {}

  std::shared_ptr<State> state_;
};

}  // namespace landfall
