#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "rows/shown.h"
#include "target/ledger.h"
#include "target/table/warehouse.h"

namespace landfall {

/// One version of a file that was loaded.
struct Load {
  std::int64_t id = 0;  ///< The `_load_id` of its rows.
  bool is_current = true;
  /// Its file time for breaking ties, which is never before that of an earlier version.
  Instant tie_time;
  LedgerEntry entry;
};

/// Which source column fills a table's column.
struct Binding {
  std::string column;
  std::string source_name;
  std::string key;
  std::string type;  ///< As landfall made it; empty for a user's column.
  bool has_values = false;
  shown::Set shows = 0;

  bool operator==(const Binding&) const = default;
};

/// What landfall keeps about one table, in `_landfall_*` tables of the same schema. Books that were kept for a
/// table since dropped read as empty.
class Books {
 public:
  /// Reads how things stand. A later format is refused.
  Books(Session& session, TableName name);

  /// Makes the schema and the `_landfall_*` tables if need be, in a transaction of its own.
  static void set_up(Session& session, const std::string& schema);

  const std::optional<CatalogTable>& table() const { return table_; }
  std::string files_table() const { return own_table("files"); }
  /// The condition on `files_table` for this table's loads.
  std::string of_this_table(std::string_view prefix = "") const;

  void scan(const Ledger::Visitor& visit) const;
  /// `condition` is on the columns of `files_table`.
  std::vector<Load> loads(const std::string& condition) const;
  std::vector<Load> current_loads(std::span<const std::string> places) const;
  std::vector<Binding> bindings() const;
  std::string note(const std::string& key) const;

  // The rest need a transaction that holds the table's lock, begun before the constructor ran.

  /// Comes first: clears what a dropped table left.
  void open();
  /// Reserves `count` load ids, and returns the first. `identity` is the table's, or empty while there is none.
  std::int64_t reserve(std::size_t count, const std::string& identity);
  void add(std::span<const Load> loads);
  void retire(std::span<const std::int64_t> ids);
  void remove(std::span<const std::int64_t> ids);
  void move(std::span<const LedgerMove> moves);
  void amend(std::span<const LedgerEntry> entries);
  void set_bindings(std::span<const Binding> bindings);
  void set_note(const std::string& key, const std::string& value);

 private:
  std::string own_table(std::string_view kind) const;
  bool describes_table(const std::string& identity) const;
  void save(const std::string& identity);

  Session& session_;
  TableName name_;
  std::string key_;
  std::optional<CatalogTable> table_;
  bool is_recorded_ = false;
  bool is_valid_ = false;
  bool is_adopted_ = true;  ///< Its rows, if any, may carry load ids that these books never gave out.
  std::int64_t next_id_ = 1;
};

/// `<table>__replaced` and `<table>__rejected`.
TableName side_table(const Session& session, const TableName& name, std::string_view suffix);

}  // namespace landfall
