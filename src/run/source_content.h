#pragma once

#include <memory>

#include "bytes/content.h"
#include "run/progress.h"
#include "store/store.h"

namespace landfall {

/// A file that is read from its store whenever it is opened. `read_at` needs a local store.
std::shared_ptr<Content> source_content(Store& store, const FileInfo& file, Progress& progress);

/// A fault that outlasted its retries on one file, as that file's alone.
Error as_file_error(Error error);

}  // namespace landfall
