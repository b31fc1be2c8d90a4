#pragma once

#include <memory>

#include "store/s3/s3_settings.h"

namespace landfall {

/// `settings` name a region.
std::unique_ptr<Store> open_s3(const S3Settings& settings, const Connection& connection);

}  // namespace landfall
