#pragma once

#include <string_view>

namespace landfall {

/// Whether a file's first bytes are those of an encrypted OpenPGP message, binary or armoured.
bool is_pgp_message(std::string_view head);

}  // namespace landfall
