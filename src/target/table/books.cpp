#include "target/table/books.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "base/text.h"
#include "target/table/sql.h"

namespace landfall {
namespace {

constexpr std::int64_t format_version = 1;
constexpr std::array<std::string_view, 3> trust_words = {"version", "content", "forgotten"};

using Shape = std::vector<std::pair<const char*, TypeKind>>;
using enum TypeKind;

const Shape tables_shape = {{"table_name", text}, {"format", bigint}, {"identity", text}, {"next_load_id", bigint}};
const Shape files_shape = {{"table_name", text},
                           {"load_id", bigint},
                           {"is_current", boolean},
                           {"place", text},
                           {"name", text},
                           {"version", text},
                           {"digest", text},
                           {"trust", text},
                           {"bytes", bigint},
                           {"rows_loaded", bigint},
                           {"rows_rejected", bigint},
                           {"modified", timestamptz},
                           {"path_date", timestamptz},
                           {"tie_time", timestamptz},
                           {"loaded_at", timestamptz},
                           {"run", text},
                           {"task", text},
                           {"source", text}};
const Shape columns_shape = {{"table_name", text}, {"column_name", text},   {"source_name", text}, {"source_key", text},
                             {"made_as", text},    {"has_values", boolean}, {"has_shown", bigint}};
const Shape notes_shape = {{"table_name", text}, {"note", text}, {"content", text}};
const Shape amendments_shape = {
    {"place", text}, {"digest", text}, {"version", text}, {"trust", text}, {"modified", timestamptz}};

std::vector<CatalogColumn> columns_of(const Session& session, const Shape& shape) {
  std::vector<CatalogColumn> columns;
  columns.reserve(shape.size());
  for (const auto& [name, kind] : shape) columns.push_back(session.column_for(name, {kind}));
  return columns;
}

TableName own_name(const std::string& schema, std::string_view kind) {
  return {schema, fmt::format("_landfall_{}", kind)};
}

Trust to_trust(std::string_view word) {
  const auto* const found = std::ranges::find(trust_words, word);
  return found == trust_words.end() ? Trust::content : static_cast<Trust>(found - trust_words.begin());
}

std::string_view trust_word(Trust trust) { return trust_words[static_cast<std::size_t>(trust)]; }

Instant to_instant(std::string_view microseconds) {
  return Instant(std::chrono::microseconds(to_integer(microseconds)));
}

}  // namespace

TableName side_table(const Session& session, const TableName& name, std::string_view suffix) {
  return {name.schema, fitted_name(name.table, suffix, session.dialect().most_name_bytes)};
}

void Books::set_up(Session& session, const std::string& schema) {
  const TableName tables = own_name(schema, "tables");
  if (session.exists(tables)) return;
  session.begin(tables);
  if (!session.exists(tables)) {
    session.create_schema(schema);
    for (const auto& [kind, shape] : {std::pair{"tables", &tables_shape}, std::pair{"files", &files_shape},
                                      std::pair{"columns", &columns_shape}, std::pair{"notes", &notes_shape}}) {
      session.create_table(own_name(schema, kind), column_definitions(columns_of(session, *shape)), "");
    }
    session.index_for_lookup(own_name(schema, "files"), "place");
  }
  session.execute("COMMIT");
}

Books::Books(Session& session, TableName name)
    : session_(session),
      name_(std::move(name)),
      key_(session.dialect().names_ignore_case ? ascii_lower(name_.table) : name_.table) {
  std::string identity;
  if (session.exists(own_name(name_.schema, "tables"))) {
    const auto read = [&](Record record) {
      if (to_integer(record[0]) > format_version) {
        throw Error(Fault::fatal, "table.later_format",
                    fmt::format("The ledger of {}.{} has format {}, and this landfall knows only format {}.",
                                name_.schema, name_.table, record[0], format_version),
                    "Upgrade landfall.");
      }
      is_recorded_ = true;
      identity = record[1];
      next_id_ = to_integer(record[2]);
    };
    session.query(
        fmt::format("SELECT format, identity, next_load_id FROM {} WHERE {}", own_table("tables"), of_this_table()),
        read);
  }
  // The catalog is read second, so that a table which another run has just made is not taken for a dropped one.
  table_ = session.describe(name_);
  is_adopted_ = !table_ || identity.empty() || identity != table_->identity;
  is_valid_ = is_recorded_ && describes_table(identity);
}

bool Books::describes_table(const std::string& identity) const {
  if (identity.empty() || !is_adopted_) return true;
  if (!table_) return false;
  // A table that was restored from a dump, or rebuilt from its own rows, has a new identity and the old rows.
  const std::string table = session_.qualified(name_);
  if (table_->find("_load_id") != nullptr) {
    return session_
        .value(fmt::format("SELECT 'yes' FROM {} WHERE _load_id IN (SELECT load_id FROM {} WHERE {}) LIMIT 1", table,
                           files_table(), of_this_table()))
        .has_value();
  }
  // Where rows never had a load id, any rows may be the old ones.
  return session_
      .value(fmt::format(
          "SELECT 'yes' FROM {} WHERE NOT EXISTS (SELECT 1 FROM {} WHERE {} AND column_name = '_load_id') LIMIT 1",
          table, own_table("columns"), of_this_table()))
      .has_value();
}

std::string Books::own_table(std::string_view kind) const { return session_.qualified(own_name(name_.schema, kind)); }

std::string Books::of_this_table(std::string_view prefix) const {
  return fmt::format("{}table_name = {}", prefix, session_.literal(to_stored(key_)));
}

void Books::scan(const Ledger::Visitor& visit) const {
  if (!is_valid_) return;
  session_.query(
      fmt::format("SELECT place, version, trust FROM {} WHERE {} AND is_current", files_table(), of_this_table()),
      [&](Record record) { visit(from_stored(record[0]), from_stored(record[1]), to_trust(record[2])); });
}

std::vector<Load> Books::loads(const std::string& condition) const {
  std::vector<Load> loads;
  if (!is_valid_) return loads;
  const std::string sql = fmt::format(
      "SELECT load_id, is_current, {}, place, name, version, digest, trust, bytes, {}, {}, rows_loaded, "
      "rows_rejected, {}, run, task, source FROM {} WHERE {} AND ({})",
      session_.microseconds("tie_time"), session_.microseconds("modified"), session_.microseconds("path_date"),
      session_.microseconds("loaded_at"), files_table(), of_this_table(), condition);
  session_.query(sql, [&](Record record) {
    const auto count = [&](std::size_t index) { return static_cast<std::uint64_t>(to_integer(record[index])); };
    loads.push_back({.id = to_integer(record[0]),
                     .is_current = record[1] == "true",
                     .tie_time = to_instant(record[2]),
                     .entry = {.place = from_stored(record[3]),
                               .name = from_stored(record[4]),
                               .version = from_stored(record[5]),
                               .digest = from_stored(record[6]),
                               .trust = to_trust(record[7]),
                               .bytes = count(8),
                               .modified = to_instant(record[9]),
                               .path_date = to_instant(record[10]),
                               .rows = count(11),
                               .rejected = count(12),
                               .committed = to_instant(record[13]),
                               .run = from_stored(record[14]),
                               .task = from_stored(record[15]),
                               .source = from_stored(record[16])}});
  });
  return loads;
}

std::vector<Load> Books::current_loads(std::span<const std::string> places) const {
  return loads("is_current AND " + is_among(session_, "place", places));
}

std::vector<Binding> Books::bindings() const {
  std::vector<Binding> bindings;
  if (!is_valid_) return bindings;
  session_.query(
      fmt::format("SELECT column_name, source_name, source_key, made_as, has_values, has_shown FROM {} WHERE {}",
                  own_table("columns"), of_this_table()),
      [&](Record record) {
        bindings.push_back({from_stored(record[0]), from_stored(record[1]), from_stored(record[2]),
                            std::string(record[3]), record[4] == "true",
                            static_cast<shown::Set>(to_integer(record[5]))});
      });
  return bindings;
}

std::string Books::note(const std::string& key) const {
  if (!is_valid_) return "";
  const std::string sql = fmt::format("SELECT content FROM {} WHERE {} AND note = {}", own_table("notes"),
                                      of_this_table(), session_.literal(to_stored(key)));
  return from_stored(session_.value(sql).value_or(""));
}

void Books::open() {
  if (is_valid_) return;
  if (is_recorded_) {
    if (const TableName rejected = side_table(session_, name_, "__rejected"); session_.exists(rejected)) {
      session_.execute(fmt::format("DELETE FROM {} WHERE _load_id < {}", session_.qualified(rejected), next_id_));
    }
    for (const char* kind : {"files", "columns", "notes"}) {
      session_.execute(fmt::format("DELETE FROM {} WHERE {}", own_table(kind), of_this_table()));
    }
  }
  save("");
  is_valid_ = true;
}

void Books::save(const std::string& identity) {
  const std::string tables = own_table("tables");
  session_.execute(std::exchange(is_recorded_, true)
                       ? fmt::format("UPDATE {} SET identity = {}, next_load_id = {} WHERE {}", tables,
                                     session_.literal(identity), next_id_, of_this_table())
                       : fmt::format("INSERT INTO {} VALUES ({}, {}, {}, {})", tables,
                                     session_.literal(to_stored(key_)), format_version, session_.literal(identity),
                                     next_id_));
}

std::int64_t Books::reserve(std::size_t count, const std::string& identity) {
  if (is_adopted_ && table_ && table_->find("_load_id") != nullptr) {
    const auto highest = session_.value("SELECT CAST(max(_load_id) AS bigint) FROM " + session_.qualified(name_));
    next_id_ = std::max(next_id_, to_integer(highest.value_or("0")) + 1);
  }
  const std::int64_t first = std::exchange(next_id_, next_id_ + static_cast<std::int64_t>(count));
  save(identity);
  return first;
}

void Books::add(std::span<const Load> loads) {
  RowsBuilder rows(columns_of(session_, files_shape));
  for (const auto& [id, is_current, tie_time, entry] : loads) {
    rows.text(key_).integer(id).integer(is_current ? 1 : 0).text(entry.place).text(entry.name).text(entry.version);
    rows.text(entry.digest).text(trust_word(entry.trust)).integer(entry.bytes).integer(entry.rows);
    rows.integer(entry.rejected).instant(entry.modified).instant(entry.path_date).instant(tie_time);
    rows.instant(entry.committed).text(entry.run).text(entry.task).text(entry.source);
  }
  rows.insert_into(session_, files_table());
}

void Books::retire(std::span<const std::int64_t> ids) {
  if (ids.empty()) return;
  session_.execute(fmt::format("UPDATE {} SET is_current = false WHERE {} AND {}", files_table(), of_this_table(),
                               is_among("load_id", ids)));
}

void Books::remove(std::span<const std::int64_t> ids) {
  if (ids.empty()) return;
  session_.execute(
      fmt::format("DELETE FROM {} WHERE {} AND {}", files_table(), of_this_table(), is_among("load_id", ids)));
}

void Books::move(std::span<const LedgerMove> moves) {
  const std::vector columns = columns_of(session_, {{"old_place", text}, {"new_place", text}});
  session_.create_temporary("_landfall_moved", "(" + column_definitions(columns) + ")");
  RowsBuilder rows(columns);
  for (const LedgerMove& move : moves) rows.text(move.from).text(move.to);
  rows.insert_into(session_, "_landfall_moved");
  session_.execute(fmt::format(
      "UPDATE {0} AS f SET place = m.new_place, trust = CASE f.trust WHEN 'version' THEN 'content' ELSE f.trust END "
      "FROM _landfall_moved m WHERE {1} AND f.place = m.old_place "
      "AND NOT EXISTS (SELECT 1 FROM {0} AS g WHERE {2} AND g.place = m.new_place)",
      files_table(), of_this_table("f."), of_this_table("g.")));
}

void Books::amend(std::span<const LedgerEntry> entries) {
  const std::vector columns = columns_of(session_, amendments_shape);
  session_.create_temporary("_landfall_amended", "(" + column_definitions(columns) + ")");
  RowsBuilder rows(columns);
  for (const LedgerEntry& entry : entries) {
    rows.text(entry.place).text(entry.digest).text(entry.version).text(trust_word(entry.trust));
    rows.instant(entry.modified);
  }
  rows.insert_into(session_, "_landfall_amended");
  session_.execute(
      fmt::format("UPDATE {} AS f SET version = a.version, trust = a.trust, modified = a.modified "
                  "FROM _landfall_amended a WHERE {} AND f.is_current AND f.place = a.place AND f.digest = a.digest",
                  files_table(), of_this_table("f.")));
}

void Books::set_bindings(std::span<const Binding> bindings) {
  session_.execute(fmt::format("DELETE FROM {} WHERE {}", own_table("columns"), of_this_table()));
  RowsBuilder rows(columns_of(session_, columns_shape));
  for (const Binding& binding : bindings) {
    rows.text(key_).text(binding.column).text(binding.source_name).text(binding.key).text(binding.type);
    rows.integer(binding.has_values ? 1 : 0).integer(binding.shows);
  }
  rows.insert_into(session_, own_table("columns"));
}

void Books::set_note(const std::string& key, const std::string& value) {
  const std::string note = session_.literal(to_stored(key));
  session_.execute(fmt::format("DELETE FROM {} WHERE {} AND note = {}", own_table("notes"), of_this_table(), note));
  if (value.empty()) return;
  session_.execute(fmt::format("INSERT INTO {} VALUES ({}, {}, {})", own_table("notes"),
                               session_.literal(to_stored(key_)), note, session_.literal(to_stored(value))));
}

}  // namespace landfall
