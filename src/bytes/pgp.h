#pragma once

#include <string>
#include <string_view>

#include "bytes/stream.h"

namespace landfall {

/// Whether a file's first bytes are those of an encrypted OpenPGP message, binary or armoured.
bool is_pgp_message(std::string_view head);

/// Decrypts with the secret key in `key_file`, or with the passphrase alone if that is empty. The message is checked
/// at its end, so what `plain` received means nothing unless this returns. Signatures are not verified. Safe on any
/// thread.
void decrypt_pgp(Input& message, Output& plain, const std::string& key_file, const std::string& passphrase);

}  // namespace landfall
