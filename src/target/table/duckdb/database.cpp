#include "target/table/duckdb/database.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <vector>

#include "base/file.h"
#include "base/text.h"
#include "bytes/content.h"
#include "bytes/digest.h"

namespace landfall::duck {
namespace {

Error translate(const char* reported) {
  const std::string_view whole = reported != nullptr ? reported : "no reason given";
  // After a blank line, DuckDB quotes the statement or lists settings that are not the user's to change.
  std::string message = fmt::format("{}", fmt::join(split(trim(whole.substr(0, whole.find("\n\n"))), '\n'), " "));
  if (!message.ends_with('.') && !message.ends_with('?') && !message.ends_with('!')) message += '.';
  const std::string cause = "DuckDB says: " + message;
  constexpr std::array about_rows = {"Constraint Error", "Conversion Error", "Out of Range Error",
                                     "Invalid Input Error", "Binder Error: Cannot insert into a generated column"};
  if (std::ranges::any_of(about_rows, [&](const char* kind) { return message.starts_with(kind); }) ||
      (message.starts_with("TransactionContext Error") && message.contains("constraint"))) {
    return {Fault::refused, "warehouse.refused", cause, "Correct the data, or change the table so that it fits."};
  }
  if (message.contains("Out of Memory") || message.contains("failed to pin block") ||
      message.contains("could not allocate block")) {
    return {Fault::fatal, "warehouse.out_of_memory", cause, "Raise memory_limit in a connection of type duckdb."};
  }
  return {Fault::fatal, "warehouse.failed", cause, "Remove the cause that DuckDB names, then try again."};
}

class Outcome {
 public:
  Outcome() = default;
  Outcome(const Outcome&) = delete;
  Outcome& operator=(const Outcome&) = delete;
  ~Outcome() { api().destroy_result(&raw); }

  /// `status` is that of preparing the statement.
  void run(int status, const Owned& statement) {
    if (status != success) throw translate(api().prepare_error(statement.get()));
    api().destroy_result(&raw);
    if (api().execute_prepared(statement.get(), &raw) != success) throw translate(api().result_error(&raw));
  }

  RawResult raw{};
};

/// A column of a chunk of text, bigints or booleans.
struct ResultVector {
  TypeId type;
  const void* data = nullptr;
  const std::uint64_t* validity = nullptr;
  std::string digits;

  std::string_view text(std::size_t row) {
    if (validity != nullptr && ((validity[row / 64] >> (row % 64)) & 1) == 0) return {};
    if (type == TypeId::boolean) return static_cast<const bool*>(data)[row] ? "true" : "false";
    if (type == TypeId::bigint) return digits = std::to_string(static_cast<const std::int64_t*>(data)[row]);
    if (type != TypeId::varchar) return {};
    const String& string = static_cast<const String*>(data)[row];
    const char* const inlined = reinterpret_cast<const char*>(&string) + sizeof string.size;
    return {string.size <= String::most_inlined ? inlined : string.pointer, string.size};
  }
};

void visit_rows(RawResult& result, const std::function<void(Record)>& visit) {
  if (api().result_return_type(result) != result_has_rows) return;
  std::vector<ResultVector> vectors;
  vectors.reserve(api().column_count(&result));
  for (Index column = 0; column < api().column_count(&result); ++column) {
    vectors.push_back({api().column_type(&result, column)});
  }
  std::vector<std::string_view> record(vectors.size());
  Owned chunk(api().destroy_data_chunk);
  while (chunk.reset(api().fetch_chunk(result)), chunk.get() != nullptr) {
    for (std::size_t column = 0; column < vectors.size(); ++column) {
      Handle vector = api().data_chunk_get_vector(chunk.get(), column);
      vectors[column].data = api().vector_get_data(vector);
      vectors[column].validity = api().vector_get_validity(vector);
    }
    for (Index row = 0, rows = api().data_chunk_get_size(chunk.get()); row < rows; ++row) {
      for (std::size_t column = 0; column < vectors.size(); ++column) record[column] = vectors[column].text(row);
      visit(record);
    }
  }
}

bool is_json(RawResult& result, Index column) {
  const Owned type(api().destroy_logical_type, api().column_logical_type(&result, column));
  char* const alias = api().logical_type_get_alias(type.get());
  const bool is_json = alias != nullptr && std::string_view(alias) == "JSON";
  api().free(alias);
  return is_json;
}

}  // namespace

bool Database::open(const std::filesystem::path& path, const DatabaseSettings& settings, bool writable) {
  Owned config(api().destroy_config);
  api().create_config(config.out());
  const auto set = [&](const char* name, const std::string& value) {
    api().set_config(config.get(), name, value.c_str());
  };
  set("access_mode", writable ? "READ_WRITE" : "READ_ONLY");
  set("autoinstall_known_extensions", "false");
  set("threads", std::to_string(settings.threads));
  set("preserve_insertion_order", settings.for_user ? "true" : "false");
  // Each thread compresses a row group as soon as it is full, while it is in cache, and uses the memory again.
  set("write_buffer_row_group_count", "1");
  set("temp_directory", Spool::folder() / ("duckdb-" + fingerprint(path.native())));
  if (settings.memory_limit != 0) set("memory_limit", fmt::format("{}B", settings.memory_limit));

  char* reported = nullptr;
  if (api().open_ext(path.c_str(), database_.out(), config.get(), &reported) != success) {
    Error error = translate(reported);
    api().free(reported);
    if (error.cause.contains("Conflicting lock") || error.cause.contains("Resource temporarily unavailable")) {
      return false;
    }
    throw Error(Fault::fatal, "duckdb.cannot_open", error.cause,
                "Check that the file is a DuckDB database which you may read and write.", {settings.path});
  }
  is_writable_ = writable;
  threads_ = settings.threads;
  return true;
}

/// DuckDB refuses a file that a killed process only began, so a new one gets its name once it is whole.
void Database::create(const DatabaseSettings& settings) {
  const std::string path = settings.path;
  std::error_code ignored;
  std::filesystem::create_directories(settings.path.parent_path(), ignored);
  const File folder(settings.path.parent_path(), O_RDONLY | O_DIRECTORY);
  flock(folder.descriptor(), LOCK_EX);
  if (std::filesystem::exists(path, ignored)) return;
  const std::string temporary = path + ".landfall-new";
  std::filesystem::remove(temporary, ignored);
  std::filesystem::remove(path + ".wal", ignored);  // A deleted database's log must not be replayed into this one.
  Database().open(temporary, settings, true);
  if (std::rename(temporary.c_str(), path.c_str()) != 0) throw system_error(errno, "create", path);
  fsync(folder.descriptor());
}

std::unique_ptr<Database> Database::try_open(const DatabaseSettings& settings, bool writable) {
  if (std::error_code ignored; writable) {
    if (!std::filesystem::exists(settings.path, ignored)) create(settings);
    std::filesystem::create_directories(Spool::folder(), ignored);  // DuckDB makes only its own folder in there.
  }
  auto database = std::make_unique<Database>();
  if (!database->open(settings.path, settings, writable)) return nullptr;
  if (api().connect(database->database_.get(), database->connection_.out()) != success) throw translate(nullptr);
  register_scan(database->connection_.get(), &database->scan_);
  database->query("SELECT current_database()", [&](Record record) { database->catalog_ = record[0]; });
  return database;
}

void Database::query(const std::string& sql, const std::function<void(Record)>& visit, Scan* scan) {
  Outcome outcome;
  scan_ = scan;
  try {
    Owned statement(api().destroy_prepare);
    outcome.run(api().prepare(connection_.get(), sql.c_str(), statement.out()), statement);
  } catch (const Error&) {
    scan_ = nullptr;
    if (scan != nullptr && scan->failure) std::rethrow_exception(scan->failure);
    throw;
  }
  scan_ = nullptr;
  visit_rows(outcome.raw, visit);
}

QueryResult Database::run_script(const std::string& sql) {
  Owned statements(api().destroy_extracted);
  const Index count = api().extract_statements(connection_.get(), sql.c_str(), statements.out());
  if (const char* error = api().extract_statements_error(statements.get()); count == 0 && error != nullptr) {
    throw translate(error);
  }
  Outcome last;
  for (Index index = 0; index < count; ++index) {
    Owned statement(api().destroy_prepare);
    last.run(api().prepare_extracted_statement(connection_.get(), statements.get(), index, statement.out()), statement);
  }
  QueryResult result;
  if (count == 0 || api().result_return_type(last.raw) != result_has_rows) return result;

  // The C API spells only some types, so DuckDB itself casts the result to text.
  std::vector<std::string> casts;
  for (Index column = 0; column < api().column_count(&last.raw); ++column) {
    using enum TypeId;
    const TypeId type = api().column_type(&last.raw, column);
    const bool is_nested = type == list || type == structure || type == map || type == array;
    const bool is_number = (type >= boolean && type <= real) || type == hugeint || type == uhugeint || type == decimal;
    result.columns.push_back(
        {api().column_name(&last.raw, column), is_nested || is_number || is_json(last.raw, column)});
    casts.push_back(fmt::format("CAST({}(c{}) AS VARCHAR)", is_nested ? "to_json" : "", column));
  }
  const auto keep = [&](Record record) { result.add(record); };
  query(fmt::format("SELECT {} FROM _landfall_scan()", fmt::join(casts, ", ")), keep, scan_result(last.raw).get());
  return result;
}

}  // namespace landfall::duck
