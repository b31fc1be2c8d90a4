#include "base/error.h"

#include <fmt/format.h>

#include <cerrno>
#include <new>
#include <system_error>
#include <utility>

#include "base/text.h"

namespace landfall {

Error::Error(Fault fault, std::string code, std::string cause, std::string remedy, Location where)
    : fault(fault),
      code(std::move(code)),
      cause(std::move(cause)),
      remedy(std::move(remedy)),
      where(std::move(where)) {}

std::string Error::render() const {
  std::string place = printable(where.file);
  const auto add = [&](const std::string& part) { place += (place.empty() ? "" : ", ") + part; };
  if (where.line != 0) add(fmt::format("{} {}", where.counts_rows ? "row" : "line", where.line));
  if (!where.column.empty()) add("column " + excerpt(where.column));

  std::string text = fmt::format("error[{}]:{}{}", code, place.empty() ? "" : " ", place);
  for (const std::string* part : {&cause, &remedy}) {
    for (const std::string_view line : split(*part, '\n')) {
      if (!line.empty()) text += "\n  " + printable(line);
    }
  }
  return text;
}

Error system_error(int number, std::string_view action, std::string_view path) {
  const auto error = [&](Fault fault, const char* code, const char* remedy) {
    return Error(fault, code, fmt::format("Could not {} it: {}.", action, std::generic_category().message(number)),
                 remedy, {std::string(path)});
  };
  switch (number) {
    case ENOENT:
    case ENOTDIR:
      return error(Fault::missing, "disk.missing", "Check the path.");
    case EACCES:
    case EPERM:
      return error(Fault::bad_file, "disk.denied", "Give this user access to it and to the folders above it.");
    case ENOSPC:
    case EDQUOT:
    case EFBIG:
      return error(Fault::fatal, "disk.full", "Make room on that disk, then run again.");
    case EROFS:
      return error(Fault::fatal, "disk.read_only", "Choose a place that can be written to.");
    case EMFILE:
    case ENFILE:
      return error(Fault::fatal, "disk.too_many_files", "Raise the limit on open files (ulimit -n).");
    default:
      return error(Fault::bad_file, "disk.failed", "Check the path and its disk, then run again.");
  }
}

Error unexpected_error(const std::exception& exception) {
  if (const auto* error = dynamic_cast<const Error*>(&exception)) return *error;
  if (dynamic_cast<const std::bad_alloc*>(&exception) != nullptr) {
    return {Fault::fatal, "process.out_of_memory", "There is not enough memory.",
            "Allow more, or set LANDFALL_THREADS to use fewer cores."};
  }
  return {Fault::fatal, "process.unexpected", fmt::format("Something unforeseen went wrong: {}.", exception.what()),
          "What was committed is safe, so run again. If it happens again, report it as a bug."};
}

}  // namespace landfall
