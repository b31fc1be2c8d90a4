#include "store/outcome.h"

#include <fmt/format.h>

#include <string>

#include "base/text.h"

namespace landfall {

Error changed_while_read(std::string_view place) {
  return {Fault::changed,
          "store.changed",
          "The file changed after it was listed.",
          "The next run takes it. If it is written slowly, raise source.settle.",
          {.file = std::string(place)}};
}

Error nothing_at(std::string_view place) {
  return {Fault::missing,
          "store.missing",
          "There is no such file or folder.",
          "Check the path.",
          {.file = std::string(place)}};
}

Error special_file(std::string_view place) {
  return {Fault::bad_file,
          "store.special_file",
          "This is a pipe, a socket or a device, not a file.",
          "Save its content as a file first.",
          {.file = std::string(place)}};
}

Error unsafe_name(std::string_view folder_place, std::string_view name) {
  return {Fault::fatal,
          "store.unsafe_name",
          fmt::format("The server listed {}, which is not a name inside this folder.", excerpt(name)),
          "Ask the server's owner to remove or rename it.",
          {.file = std::string(folder_place)}};
}

Error too_short_to_append(std::string_view place) {
  return {Fault::changed,
          "store.too_short",
          "The file is shorter than it was, so nothing was added to it.",
          "Check what else writes to it.",
          {.file = std::string(place)}};
}

}  // namespace landfall
