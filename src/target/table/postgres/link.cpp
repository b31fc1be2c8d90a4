#include "target/table/postgres/link.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <libpq-fe.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <exception>
#include <filesystem>
#include <vector>

#include "base/file.h"
#include "base/text.h"
#include "store/store_kind.h"
#include "target/table/sql.h"

namespace landfall::postgres {
namespace {

using Outcome = std::unique_ptr<PGresult, decltype(&PQclear)>;

constexpr Oid boolean_oid = 16;
/// boolean, bigint, smallint, integer, oid, json, real, double precision, numeric and jsonb.
constexpr std::array<Oid, 10> bare_oids = {boolean_oid, 20, 21, 23, 26, 114, 700, 701, 1700, 3802};

std::string sentence(std::string_view message) {
  std::vector<std::string_view> lines;
  for (const std::string_view line : split(trim(message), '\n')) lines.push_back(trim(line));
  std::string text = fmt::format("{}", fmt::join(lines, " "));
  if (constexpr std::size_t most_bytes = 600; text.size() > most_bytes) text = text.substr(0, most_bytes) + "..";
  if (!text.ends_with('.') && !text.ends_with('?')) text += '.';
  return printable(text);
}

bool is_local(std::string_view hosts) {
  return std::ranges::all_of(split(hosts, ','), [](std::string_view host) {
    return host.empty() || host.starts_with('/') || host.starts_with('@') || host == "localhost" ||
           host == "127.0.0.1" || host == "::1";
  });
}

/// The value that libpq will use for a keyword, as far as the URL and the environment say.
std::string effective(const Keywords& keywords, const std::string& keyword, const char* variable) {
  if (const auto found = keywords.find(keyword); found != keywords.end()) return found->second;
  const char* const value = std::getenv(variable);
  return value != nullptr ? value : "";
}

/// libpq's own default takes any certificate, or none.
void verify_remote_servers(Keywords& keywords) {
  std::string host = effective(keywords, "host", "PGHOST");
  if (host.empty()) host = effective(keywords, "hostaddr", "PGHOSTADDR");
  if (is_local(host) || !effective(keywords, "sslmode", "PGSSLMODE").empty()) return;
  keywords["sslmode"] = "verify-full";
  std::error_code ignored;
  if (effective(keywords, "sslrootcert", "PGSSLROOTCERT").empty() &&
      !std::filesystem::exists(expand_home("~/.postgresql/root.crt"), ignored)) {
    keywords["sslrootcert"] = "system";
  }
}

/// The number in a context such as "COPY orders, line 7", or 0.
std::uint64_t copy_line(std::string_view context) {
  constexpr std::string_view before = ", line ";
  const std::size_t at = context.find(before, context.find("COPY "));
  return at == std::string_view::npos ? 0 : to_integer(context.substr(at + before.size()));
}

void visit_rows(const PGresult* result, const std::function<void(Record)>& visit) {
  std::vector<std::string_view> record(PQnfields(result));
  for (int row = 0; row < PQntuples(result); ++row) {
    for (int column = 0; column < PQnfields(result); ++column) {
      std::string_view& value = record[column];
      value = {PQgetvalue(result, row, column), static_cast<std::size_t>(PQgetlength(result, row, column))};
      if (PQftype(result, column) == boolean_oid) value = value == "t" ? "true" : "false";
      if (PQgetisnull(result, row, column) != 0) value = {};
    }
    visit(record);
  }
}

}  // namespace

void PostgresSettings::declare(Options& options) {
  options
      .add("url", url,
           "Such as postgresql://user@host:5432/database, with any of libpq's parameters. A server on another "
           "machine must show a valid certificate unless sslmode says otherwise.")
      .required()
      .secret();
  options.add("password", password, "In place of one in the URL.").secret();
}

Keywords keywords_of(const Connection& connection) {
  const auto settings = settings_of<PostgresSettings>(connection);
  Keywords keywords = {{"application_name", "landfall"},
                       {"connect_timeout", "20"},
                       {"keepalives_idle", "60"},
                       {"keepalives_interval", "10"},
                       {"keepalives_count", "6"}};
  const std::unique_ptr<PQconninfoOption, decltype(&PQconninfoFree)> parsed(
      PQconninfoParse(settings.url.c_str(), nullptr), PQconninfoFree);
  for (const PQconninfoOption* option = parsed.get(); option != nullptr && option->keyword != nullptr; ++option) {
    if (option->val != nullptr) keywords[option->keyword] = option->val;
  }
  // A password with a bare @ or / spills into the host, the port or the database, which errors would then show.
  const bool has_spilled =
      effective(keywords, "host", "PGHOST").find('@', 1) != std::string::npos ||
      effective(keywords, "port", "PGPORT").find_first_not_of("0123456789,") != std::string::npos ||
      (settings.url.contains("://") && effective(keywords, "dbname", "PGDATABASE").contains('@'));
  if (!parsed || has_spilled) {
    throw bad_value(*connection.settings.find("url"), "The url is not one that PostgreSQL's client can read.",
                    "Write it as postgresql://user@host:5432/database. Give a password with special characters as "
                    "`password`, or percent-encode it.");
  }
  if (!settings.password.empty()) keywords["password"] = settings.password;
  keywords["client_encoding"] = "UTF8";
  verify_remote_servers(keywords);
  return keywords;
}

Link::Link(const Keywords& keywords) : connection_(nullptr, PQfinish) {
  std::vector<const char*> names;
  std::vector<const char*> values;
  for (const auto& [name, value] : keywords) {
    names.push_back(name.c_str());
    values.push_back(value.c_str());
  }
  names.push_back(nullptr);
  values.push_back(nullptr);
  connection_.reset(PQconnectdbParams(names.data(), values.data(), 0));
  if (PQstatus(connection_.get()) == CONNECTION_OK) {
    PQsetNoticeProcessor(connection_.get(), [](void*, const char*) {}, nullptr);
    return;
  }
  // libpq gives no code for a failure to connect.
  const std::string message = sentence(PQerrorMessage(connection_.get()));
  const auto says = [&](std::initializer_list<std::string_view> phrases) {
    return std::ranges::any_of(phrases, [&](std::string_view phrase) { return message.contains(phrase); });
  };
  const std::string cause = "PostgreSQL's client says: " + message;
  if (says({"certificate", "does not support SSL"})) {
    throw Error(Fault::fatal, "postgres.unverified", cause,
                "Add sslrootcert=FILE to the url to name the authority that signed the server's certificate, or "
                "sslmode=prefer to connect without verifying it.");
  }
  if (says({"FATAL:", "fe_sendauth", "invalid "}) &&
      !says({"the database system is", "too many", "connection slots", "terminating connection"})) {
    throw Error(Fault::fatal, "postgres.login_failed", cause, "Check the connection's url and password.");
  }
  throw Error(Fault::transient, "postgres.unreachable", cause,
              "Check that the server is up, and the connection's url.");
}

bool Link::is_idle() const {
  // Reading shows whether the server has hung up meanwhile: first its last words, then the end.
  for (int read = 0; read < 2; ++read) PQconsumeInput(connection_.get());
  return PQtransactionStatus(connection_.get()) == PQTRANS_IDLE;
}

bool Link::is_in_transaction() const {
  const PGTransactionStatusType status = PQtransactionStatus(connection_.get());
  return status == PQTRANS_INTRANS || status == PQTRANS_INERROR;
}

Error Link::translate(const PGresult* result) const {
  const auto field = [&](int code) -> std::string {
    const char* const value = PQresultErrorField(result, code);
    return value != nullptr ? value : "";
  };
  const std::string state = field(PG_DIAG_SQLSTATE);
  const auto is_one_of = [&](std::initializer_list<std::string_view> classes) {
    return std::ranges::any_of(classes, [&](std::string_view start) { return state.starts_with(start); });
  };
  if (state.empty() || is_one_of({"08", "57P"}) || PQstatus(connection_.get()) != CONNECTION_OK) {
    return {Fault::transient, "warehouse.connection_lost",
            "The connection to PostgreSQL was lost: " + sentence(PQerrorMessage(connection_.get())),
            "Run again once the server is back. No file is lost or loaded twice."};
  }
  std::string cause = "PostgreSQL says: " + sentence(field(PG_DIAG_MESSAGE_PRIMARY));
  if (const std::string detail = field(PG_DIAG_MESSAGE_DETAIL); !detail.empty()) cause += " " + sentence(detail);
  if (is_one_of({"40", "55P03"})) return {Fault::transient, "warehouse.busy", cause, "Run again."};
  if (is_one_of({"22", "23", "27", "44", "54", "P0", "428C9", "42P10"})) {
    return {Fault::refused,
            "warehouse.refused",
            cause,
            "Correct the data, or change the table so that it fits.",
            {.line = copy_line(field(PG_DIAG_CONTEXT)), .column = field(PG_DIAG_COLUMN_NAME)}};
  }
  return {Fault::fatal, state == "42703" ? "warehouse.no_such_column" : "warehouse.failed", cause,
          "Remove the cause that PostgreSQL names, then try again."};
}

void Link::drain(const std::function<void(const PGresult*)>& take) {
  std::exception_ptr failure;
  while (const Outcome result{PQgetResult(connection_.get()), PQclear}) {
    const ExecStatusType status = PQresultStatus(result.get());
    if (status == PGRES_COPY_IN || status == PGRES_COPY_OUT || status == PGRES_COPY_BOTH) {
      if (PQstatus(connection_.get()) != CONNECTION_OK) throw translate(nullptr);
      throw Error(Fault::usage, "postgres.copy", "COPY to or from the client cannot run here.",
                  "Use SELECT, or load the file with `landfall load`.");
    }
    if (failure) continue;
    try {
      if (status == PGRES_FATAL_ERROR || status == PGRES_BAD_RESPONSE) throw translate(result.get());
      take(result.get());
    } catch (...) {
      failure = std::current_exception();
    }
  }
  if (failure) std::rethrow_exception(failure);
}

void Link::query(const std::string& sql, const std::function<void(Record)>& visit) {
  if (PQsendQueryParams(connection_.get(), sql.c_str(), 0, nullptr, nullptr, nullptr, nullptr, 0) == 0) {
    throw translate(nullptr);
  }
  PQsetChunkedRowsMode(connection_.get(), 4096);
  drain([&](const PGresult* result) { visit_rows(result, visit); });
}

QueryResult Link::run_script(const std::string& sql) {
  if (PQsendQuery(connection_.get(), sql.c_str()) == 0) throw translate(nullptr);
  QueryResult last;
  drain([&](const PGresult* result) {
    last = {};
    for (int column = 0; column < PQnfields(result); ++column) {
      last.columns.push_back({PQfname(result, column), std::ranges::contains(bare_oids, PQftype(result, column))});
    }
    visit_rows(result, [&](Record record) { last.add(record); });
  });
  return last;
}

void Link::copy(const std::string& sql, const std::function<void(const Send&)>& produce) {
  PGconn* const connection = connection_.get();
  const Outcome started(PQexec(connection, sql.c_str()), PQclear);
  if (PQresultStatus(started.get()) != PGRES_COPY_IN) throw translate(started.get());
  std::exception_ptr failure;
  try {
    produce([&](std::string_view data) {
      // The server copies each message whole before it reads any of it, so they are kept to a size that stays in cache.
      constexpr std::size_t message_bytes = 64 << 10;
      for (std::size_t at = 0; at < data.size(); at += message_bytes) {
        const std::string_view part = data.substr(at, message_bytes);
        if (PQputCopyData(connection, part.data(), static_cast<int>(part.size())) != 1) throw translate(nullptr);
      }
    });
  } catch (...) {
    failure = std::current_exception();
  }
  PQputCopyEnd(connection, failure ? "the rows could not be read" : nullptr);
  try {
    drain([](const PGresult*) {});
  } catch (const Error&) {
    if (!failure) throw;
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace landfall::postgres
