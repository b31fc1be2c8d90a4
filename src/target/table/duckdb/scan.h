#pragma once

#include <cstddef>
#include <exception>
#include <memory>
#include <mutex>
#include <span>

#include "target/table/duckdb/api.h"
#include "target/table/warehouse.h"

namespace landfall::duck {

/// What the table function `_landfall_scan()` yields for the length of one statement.
class Scan {
 public:
  /// One thread's place in the scan.
  struct Cursor {
    Rows rows;
    std::size_t done = 0;
  };

  virtual ~Scan() = default;
  virtual std::size_t column_count() = 0;
  /// A logical type that the caller destroys.
  virtual Handle column_type(std::size_t column) = 0;
  virtual std::size_t threads() const { return 1; }
  /// Fills a chunk and returns its size, which is 0 at the end. It may point into memory that lasts until this
  /// cursor's next call.
  virtual std::size_t fill(Cursor& cursor, Handle chunk) = 0;

  /// The first exception from `fill`, which cannot pass through DuckDB.
  std::exception_ptr failure;
  std::mutex mutex;
};

/// Registers `_landfall_scan()`, which reads whatever `*current` points to when a statement runs.
void register_scan(Handle connection, Scan** current);

/// Has DuckDB's own threads run a source's pieces and write the values straight into its vectors.
std::unique_ptr<Scan> scan_rows(std::span<const CatalogColumn> columns, const RowSource& source, std::size_t threads);

/// The rows of a finished query, so that another can cast them.
std::unique_ptr<Scan> scan_result(RawResult& result);

}  // namespace landfall::duck
