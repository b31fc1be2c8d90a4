#include <dlfcn.h>
#include <fmt/format.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <utility>

#include "base/error.h"
#include "format/arrow/module.h"
#include "format/orc/orc_reader.h"
#include "format/parquet/parquet_reader.h"

namespace landfall {
namespace {

/// The libraries take these settings only from the environment, which is safe to change only before threads start.
[[gnu::constructor]] void prepare_environment() {
  // Arrow's own allocator takes the thread that loads it for the main one, and crashes once that has ended.
  setenv("ARROW_DEFAULT_MEMORY_POOL", "system", 1);
  // ORC needs time zones for any timestamp.
  if (access("/usr/share/zoneinfo/GMT", R_OK) != 0) setenv("TZDIR", LANDFALL_ZONES, 0);
}

const ArrowModule& arrow_module() {
  static const ArrowModule* const module = [] {
    const auto path = std::filesystem::read_symlink("/proc/self/exe").replace_filename("landfall-arrow.so");
    void* const library = dlopen(path.c_str(), RTLD_LAZY | RTLD_LOCAL);
    const void* const table = library != nullptr ? dlsym(library, "landfall_arrow_module") : nullptr;
    if (table == nullptr) {
      throw Error(Fault::fatal, "install.module_missing",
                  fmt::format("The module for Parquet and ORC could not be loaded: {}.", dlerror()),
                  "Keep landfall-arrow.so in the same folder as the program that it was built with.");
    }
    return static_cast<const ArrowModule*>(table);
  }();
  return *module;
}

}  // namespace

std::unique_ptr<Reader> open_parquet(std::shared_ptr<Content> content, const ReadOptions&) {
  return arrow_module().open_parquet(std::move(content));
}

std::unique_ptr<Reader> open_orc(std::shared_ptr<Content> content, const ReadOptions&) {
  return arrow_module().open_orc(std::move(content));
}

std::unique_ptr<ParquetWriter> ParquetWriter::open(Output& output, const std::vector<NamedType>& columns,
                                                   const std::string& compression) {
  return arrow_module().write_parquet(output, columns, compression);
}

}  // namespace landfall
