#pragma once

#include <cstdint>
#include <exception>
#include <expected>
#include <string>
#include <string_view>

namespace landfall {

/// What a caller can do about an error. Code branches on this, never on wording.
enum class Fault {
  usage,      ///< A wrong call or definition. Exit status 2.
  bad_file,   ///< One file cannot be read or landed; the others can.
  missing,    ///< The file or folder is not there.
  changed,    ///< The file is no longer the version that was listed.
  transient,  ///< Trying again may help.
  refused,    ///< The warehouse refused some row of a batch, and nothing was committed.
  fatal,      ///< Nothing more can be done in this run: a rejected login, a full disk.
};

struct Location {
  std::string file;
  std::uint64_t line = 0;  ///< From 1; 0 when unknown.
  std::string column;
  bool counts_rows = false;  ///< The format has no lines, so `line` is a row's number.
};

/// Thrown, or carried in a Result where one call has many outcomes. Never holds a secret.
class Error : public std::exception {
 public:
  /// `code` is stable, such as "csv.ragged_row". `cause` and `remedy` are whole sentences.
  Error(Fault fault, std::string code, std::string cause, std::string remedy, Location where = {});

  const char* what() const noexcept override { return cause.c_str(); }

  /// `error[code]: file, line 2, column "x"`, then cause and remedy, with control characters made visible.
  std::string render() const;

  Fault fault;
  std::string code;
  std::string cause;
  std::string remedy;
  Location where;
};

template <class T>
using Result = std::expected<T, Error>;

/// Whether an error is one file's own, so that the others can go on.
inline bool concerns_one_file(const Error& error) {
  return error.fault == Fault::bad_file || error.fault == Fault::missing || error.fault == Fault::changed;
}

/// The error for a failed system call, classified by `number` (errno). `action` is a verb, such as "read".
Error system_error(int number, std::string_view action, std::string_view path);

/// Any exception as an Error: itself if it is one.
Error unexpected_error(const std::exception& exception);

}  // namespace landfall
