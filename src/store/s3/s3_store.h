#pragma once

#include <memory>

#include "store/s3/s3_settings.h"

namespace landfall {

/// `settings` name a region.
std::unique_ptr<Store> open_s3(const S3Settings& settings, const Connection& connection);

/// Whether the text can be one label of a host name.
bool is_host_label(std::string_view text);

}  // namespace landfall
