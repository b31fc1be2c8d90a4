#pragma once

#include <optional>
#include <string_view>

#include "store/s3/s3_settings.h"

namespace landfall {

HttpFields s3_listing_query(const PageRequest& request, const S3Settings& settings);

/// Nothing, unless the document is a whole page.
std::optional<Page> read_s3_listing(std::string_view document, const PageRequest& request, const S3Settings& settings);

}  // namespace landfall
