#include "target/table/duckdb/api.h"

#include <dlfcn.h>
#include <fmt/format.h>

#include "base/error.h"

namespace landfall::duck {

void* find_symbol(const char* name) {
  static void* const library = dlopen("libduckdb.so", RTLD_LAZY | RTLD_LOCAL);
  void* const symbol = library != nullptr ? dlsym(library, name) : nullptr;
  if (symbol == nullptr) {
    const char* const reason = dlerror();
    throw Error(Fault::fatal, "duckdb.no_library",
                fmt::format("DuckDB's library cannot be loaded: {}.", reason != nullptr ? reason : "it is missing"),
                "Build landfall again with ./dev build, which installs it.");
  }
  return symbol;
}

const Api& api() {
  static const Api functions;
  return functions;
}

}  // namespace landfall::duck
