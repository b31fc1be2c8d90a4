#include "store/hdfs/answers.h"

#include <fmt/format.h>
#include <simdjson.h>

namespace landfall::webhdfs {
namespace {

using simdjson::dom::element;

template <class Read>
std::optional<std::invoke_result_t<Read, element>> read(std::string_view document, const Read& read_root) {
  try {
    simdjson::dom::parser parser;
    return read_root(parser.parse(document.data(), document.size()).value());
  } catch (const simdjson::simdjson_error&) {
    return std::nullopt;
  }
}

std::string text(simdjson::simdjson_result<element> value) { return std::string(value.get_string().value()); }

FileInfo info_of(element status) {
  const std::int64_t modified = status["modificationTime"].get_int64().value();
  FileInfo file{.path = text(status["pathSuffix"]),
                .size = status["length"].get_uint64().value(),
                .modified = Instant(std::chrono::milliseconds(modified)),
                .is_folder = text(status["type"]) == "DIRECTORY"};
  // The id tells a replacement that was given the old file's time.
  if (std::uint64_t id = 0; status["fileId"].get(id) == simdjson::SUCCESS && id != 0) {
    file.etag = fmt::format("{}-{}", id, modified);
  }
  return file;
}

}  // namespace

std::optional<FileInfo> read_status(std::string_view document) {
  return read(document, [](element root) { return info_of(root["FileStatus"].value()); });
}

std::optional<Listing> read_listing(std::string_view document) {
  return read(document, [](element root) {
    Listing listing;
    if (element batch; root["DirectoryListing"].get(batch) == simdjson::SUCCESS) {
      listing.goes_on = batch["remainingEntries"].get_int64().value() != 0;
      root = batch["partialListing"].value();
    }
    const simdjson::dom::array statuses = root["FileStatuses"]["FileStatus"].get_array().value();
    for (const element status : statuses) listing.entries.push_back(info_of(status));
    return listing;
  });
}

std::optional<bool> read_boolean(std::string_view document) {
  return read(document, [](element root) -> bool { return root["boolean"].get_bool().value(); });
}

std::optional<std::string> read_token(std::string_view document) {
  return read(document, [](element root) { return text(root["Token"]["urlString"]); });
}

std::optional<RemoteException> read_exception(std::string_view document) {
  return read(document, [](element root) {
    const auto message = root["RemoteException"]["message"];
    return RemoteException{text(root["RemoteException"]["exception"]), message.is_string() ? text(message) : ""};
  });
}

}  // namespace landfall::webhdfs
