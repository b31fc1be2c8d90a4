#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "store/store.h"

/// WebHDFS's JSON documents. Each reader gives nothing for a document that is cut short or of another kind.
namespace landfall::webhdfs {

struct Listing {
  std::vector<FileInfo> entries;  ///< Their paths are bare names, or empty if a file was listed.
  bool goes_on = false;
};

struct RemoteException {
  std::string name;
  std::string message;
};

std::optional<FileInfo> read_status(std::string_view document);
/// Of LISTSTATUS_BATCH or LISTSTATUS.
std::optional<Listing> read_listing(std::string_view document);
std::optional<bool> read_boolean(std::string_view document);
std::optional<std::string> read_token(std::string_view document);
std::optional<RemoteException> read_exception(std::string_view document);

}  // namespace landfall::webhdfs
