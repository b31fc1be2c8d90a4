#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>

#include "definition/connection.h"
#include "definition/options.h"
#include "target/table/warehouse.h"

struct pg_conn;
struct pg_result;

namespace landfall::postgres {

struct PostgresSettings {
  std::string url;
  std::string password;

  void declare(Options& options);
};

/// libpq's keywords and their values.
using Keywords = std::map<std::string, std::string>;

/// Checks a connection's settings and contacts nothing.
Keywords keywords_of(const Connection& connection);

/// A connection to the server. One thread at a time.
class Link {
 public:
  explicit Link(const Keywords& keywords);

  /// Whether it is up, and in no transaction.
  bool is_idle() const;
  /// Whether it is up, and in a transaction that can be rolled back.
  bool is_in_transaction() const;

  /// Runs one statement.
  void query(const std::string& sql, const std::function<void(Record)>& visit);
  QueryResult run_script(const std::string& sql);

  /// Runs a COPY FROM STDIN, with all that `produce` passes to its argument as the data.
  using Send = std::function<void(std::string_view)>;
  void copy(const std::string& sql, const std::function<void(const Send&)>& produce);

 private:
  /// Takes every result of what was sent, and throws the first error.
  void drain(const std::function<void(const pg_result*)>& take);
  Error translate(const pg_result* result) const;

  std::unique_ptr<pg_conn, void (*)(pg_conn*)> connection_;
};

}  // namespace landfall::postgres
