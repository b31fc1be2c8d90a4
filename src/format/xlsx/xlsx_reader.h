#pragma once

#include <memory>

#include "format/reader.h"

namespace landfall {

/// Reads one sheet of a workbook.
std::unique_ptr<Reader> open_xlsx(std::shared_ptr<Content> content, const ReadOptions& options);

}  // namespace landfall
