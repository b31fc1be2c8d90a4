#pragma once

#include <memory>

#include "bytes/expansion.h"
#include "format/reader.h"

namespace landfall {

/// Reads one sheet of a workbook.
std::unique_ptr<Reader> open_xlsx(std::shared_ptr<Content> content, ExpansionShare share, const ReadOptions& options);

}  // namespace landfall
