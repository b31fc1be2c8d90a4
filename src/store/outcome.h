#pragma once

#include <string_view>
#include <type_traits>

#include "base/error.h"

/// Results and errors that every back end gives alike. `place` is Store::place of the path.
namespace landfall {

/// What `work` returns, or the Error that it throws.
template <class Work>
Result<std::invoke_result_t<Work>> outcome_of(Work&& work) {
  try {
    if constexpr (std::is_void_v<std::invoke_result_t<Work>>) {
      work();
      return {};
    } else {
      return work();
    }
  } catch (const Error& error) {
    return std::unexpected(error);
  }
}

template <class T>
T value_or_throw(Result<T> result) {
  if (!result) throw std::move(result).error();
  if constexpr (!std::is_void_v<T>) return std::move(*result);
}

Error changed_while_read(std::string_view place);
Error nothing_at(std::string_view place);
/// For a FIFO, a device or a socket.
Error special_file(std::string_view place);
/// For a listing that holds a name such as "../x".
Error unsafe_name(std::string_view folder_place, std::string_view name);
/// For `append` at a length that the file does not have.
Error too_short_to_append(std::string_view place);

}  // namespace landfall
