#include "target/table/retype.h"

#include <fmt/format.h>

#include <vector>

#include "base/text.h"
#include "target/table/sql.h"

namespace landfall {
namespace {

using enum TypeKind;

/// `value` in another type. Neither warehouse's session time zone has a say.
std::string converted(const Session& session, const Task& task, const std::string& value, const CatalogColumn& from,
                      const CatalogColumn& to) {
  const std::string zone = session.literal(task.zone != nullptr ? task.zone->name() : "UTC");
  const auto is_local = [](Type type) { return type.kind == date || type.kind == timestamp; };
  const auto is_number = [](Type type) { return type.kind == bigint || type.kind == decimal; };
  if (is_local(from.type) && to.type.kind == timestamptz) {
    return fmt::format("timezone({}, CAST({} AS timestamp))", zone, value);
  }
  if (from.type.kind == timestamptz && is_local(to.type)) {
    return fmt::format("CAST(timezone({}, {}) AS {})", zone, value, to.sql_type);
  }
  if (from.type.kind == timestamptz && to.type.kind == text) {
    return fmt::format("(CAST(timezone('UTC', {}) AS text) || '+00')", value);
  }
  if ((is_number(from.type) && is_number(to.type)) || (is_local(from.type) && is_local(to.type))) {
    return fmt::format("CAST({} AS {})", value, to.sql_type);
  }
  // Text is the one type that both warehouses cast to and from every other, and it holds a double's shortest digits.
  return fmt::format("CAST(CAST({} AS text) AS {})", value, to.sql_type);
}

/// The spellings that a cast from text reads exactly.
std::string exact_spellings(Type type) {
  constexpr std::string_view whole = "-?(0|[1-9][0-9]*)";
  constexpr std::string_view day = "[0-9]{4}-[0-9]{2}-[0-9]{2}";
  constexpr std::string_view clock = "[T ][0-9]{2}:[0-9]{2}(:[0-5][0-9]([.][0-9]{1,6}0*)?)?";
  switch (type.kind) {
    case boolean:
      return "true|false|True|False|TRUE|FALSE";
    case bigint:
    case decimal:
      return fmt::format("{}([.][0-9]{{0,{}}}0*)?", whole, type.scale);
    case real:
      return "-?(0|[1-9][0-9]{0,14}|(0[.]0*[0-9]{1,15}|[1-9][0-9.]{1,15})0*)([eE][-+]?[0-9]{1,2})?";
    case date:
      return std::string(day);
    case timestamp:
      return fmt::format("{}({})?", day, clock);
    case timestamptz:
      return fmt::format("{}{}(Z|[-+][0-9]{{2}}(:?[0-9]{{2}})?)", day, clock);
    default:
      return "";
  }
}

/// A decimal can gain scale and lose whole digits. The warehouse then refuses the rows that need them.
bool holds_every_value(Type from, Type to) {
  constexpr int digits_of_bigint = 19;
  const int whole = from.kind == bigint ? digits_of_bigint : from.precision - from.scale;
  return widens(from, to) && (to.kind != decimal || to.precision - to.scale >= whole);
}

/// A condition for the rows whose value the change would not keep, or nothing if there can be none.
std::string spoiled(const Session& session, const Task& task, const TypeChange& change) {
  const std::string column = quote_name(change.from.name);
  const Type to = change.to.type;
  if (widens(change.from.type, to) || to.kind == text) return "";
  if (change.from.type.kind == text) {
    const std::string pattern = exact_spellings(to);
    return pattern.empty() ? "" : "NOT " + session.matches(fmt::format("CAST({} AS text)", column), pattern);
  }
  const std::string there = converted(session, task, column, change.from, change.to);
  return fmt::format("{} <> {}", converted(session, task, there, change.to, change.from), column);
}

Error cannot_change(const Task& task, const TableName& name, const TypeChange& change, std::string_view reason) {
  std::string cause =
      fmt::format("Column {} of {}.{} cannot change from {} to {}. {}", excerpt(change.from.name), name.schema,
                  name.table, type_name(change.from.type), type_name(change.to.type), reason);
  if (!change.declared) {
    return {Fault::refused,
            "table.cannot_widen",
            std::move(cause),
            "Set read.columns to a type that holds both the old and the new values, such as text, or change the "
            "column's type in the warehouse yourself.",
            {.column = change.from.name}};
  }
  Error error = task.error_at("read.columns", std::move(cause),
                              "Nothing was changed. Give a type in read.columns that holds the column's values, or "
                              "correct or delete the rows that hold others.");
  error.code = "table.cannot_retype";
  return error;
}

/// Runs `step`, and gives a refusal by the warehouse as a failure of the change.
void as_part_of(const Task& task, const TableName& name, const TypeChange& change, const std::function<void()>& step) {
  try {
    step();
  } catch (const Error& error) {
    if (error.fault == Fault::transient || !error.code.starts_with("warehouse.")) throw;
    throw cannot_change(task, name, change, error.cause);
  }
}

void change_type(Session& session, const Task& task, const TableName& name, const TypeChange& change,
                 const std::string& leaving) {
  const std::string table = session.qualified(name);
  const std::string column = quote_name(change.from.name);
  const auto unless_leaving = [&](const std::string& sql) {
    if (leaving.empty() || holds_every_value(change.from.type, change.to.type)) return sql;
    return fmt::format("CASE WHEN {} THEN NULL ELSE {} END", leaving, sql);
  };
  if (const std::string condition = spoiled(session, task, change); !condition.empty()) {
    const auto example = session.value(
        fmt::format("SELECT CAST({} AS text) FROM {} WHERE {} LIMIT 1", column, table, unless_leaving(condition)));
    if (example) {
      throw cannot_change(task, name, change,
                          fmt::format("It holds {}, which would not stay as it is.", excerpt(*example)));
    }
  }
  session.execute(fmt::format("ALTER TABLE {} ALTER COLUMN {} TYPE {} USING {}", table, column, change.to.sql_type,
                              unless_leaving(converted(session, task, column, change.from, change.to))));
}

}  // namespace

bool widens(Type from, Type to) {
  if (to.kind == decimal) return from.kind == bigint || (from.kind == decimal && from.scale <= to.scale);
  return from.kind == date && to.kind == timestamp;
}

void change_types(Session& session, const Task& task, const TableName& name, std::span<const TypeChange> changes,
                  const std::string& leaving) {
  if (changes.empty()) return;
  std::vector<std::string> columns;
  columns.reserve(changes.size());
  for (const TypeChange& change : changes) columns.push_back(change.from.name);
  as_part_of(task, name, changes.front(), [&] {
    session.retype(name, columns, [&] {
      for (const TypeChange& change : changes) {
        as_part_of(task, name, change, [&] { change_type(session, task, name, change, leaving); });
      }
    });
  });
}

}  // namespace landfall
