#pragma once

#include <memory>
#include <string>
#include <vector>

#include "bytes/content.h"
#include "format/parquet/parquet_writer.h"
#include "format/reader.h"

namespace landfall {

/// Loading Arrow's libraries takes longer than a small job. So format/parquet and format/orc are built into a
/// module, which is loaded on first use and calls back into the program for everything else.
struct ArrowModule {
  std::unique_ptr<Reader> (*open_parquet)(std::shared_ptr<Content> content);
  std::unique_ptr<Reader> (*open_orc)(std::shared_ptr<Content> content);
  std::unique_ptr<ParquetWriter> (*write_parquet)(Output& output, const std::vector<NamedType>& columns,
                                                  const std::string& compression);
};

/// What the module fills its table with. The program calls them only through that.
namespace in_module {
std::unique_ptr<Reader> open_parquet(std::shared_ptr<Content> content);
std::unique_ptr<Reader> open_orc(std::shared_ptr<Content> content);
std::unique_ptr<ParquetWriter> write_parquet(Output& output, const std::vector<NamedType>& columns,
                                             const std::string& compression);
}  // namespace in_module

}  // namespace landfall
