#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <string>

#include "target/table/duckdb/api.h"
#include "target/table/duckdb/scan.h"
#include "target/table/warehouse.h"

namespace landfall::duck {

struct DatabaseSettings {
  std::filesystem::path path;
  std::uint64_t memory_limit = 0;  ///< 0 is DuckDB's own.
  std::size_t threads = 1;
  bool for_user = false;  ///< It runs a user's SQL, where the order of rows matters.
};

/// An open DuckDB file with one connection. Destroying it lets other processes in. One thread at a time.
class Database {
 public:
  /// Makes the file if it is to be written and is not there. Null while another process holds it.
  static std::unique_ptr<Database> try_open(const DatabaseSettings& settings, bool writable);

  bool is_writable() const { return is_writable_; }
  std::size_t threads() const { return threads_; }
  /// What SQL calls the file.
  const std::string& catalog() const { return catalog_; }

  /// Runs one statement, in which `_landfall_scan()` stands for `scan`.
  void query(const std::string& sql, const std::function<void(Record)>& visit, Scan* scan = nullptr);
  QueryResult run_script(const std::string& sql);

 private:
  bool open(const std::filesystem::path& path, const DatabaseSettings& settings, bool writable);
  static void create(const DatabaseSettings& settings);

  Owned database_{api().close};
  Owned connection_{api().disconnect};
  Scan* scan_ = nullptr;
  bool is_writable_ = false;
  std::size_t threads_ = 1;
  std::string catalog_;
};

}  // namespace landfall::duck
