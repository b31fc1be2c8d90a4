#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "store/store.h"
#include "target/volume/row_sink.h"

/// Reading a file that is about to be appended to. One that is not what the format says throws Fault::bad_file.
namespace landfall {

Adoption inspect_part(Store& store, const FileInfo& file, const OutputFormat& format);

/// Its text as UTF-8.
std::unique_ptr<Input> open_text(Store& store, const FileInfo& file, const OutputFormat& format);

/// Gives a Parquet file's rows in `columns`, which are its own or wider.
void read_parquet_part(Store& store, const FileInfo& file, std::vector<TargetColumn> columns,
                       const std::function<void(const ShapedBatch&)>& take);

}  // namespace landfall
