#pragma once

#include <functional>
#include <memory>
#include <string>

#include "bytes/archive.h"
#include "format/reader.h"

namespace landfall {

using OpenMember = std::function<std::unique_ptr<Reader>(std::unique_ptr<Input> bytes, const std::string& name)>;

/// Reads an archive's members one after another. Its errors and origins name the member in Location::file.
std::unique_ptr<Reader> open_archive(Archive archive, OpenMember open_member);

}  // namespace landfall
