#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>

namespace landfall {

/// Calls `found` as each element ends, with its path from the root, such as "Error/Code", and its text. An
/// attribute comes earlier, as "Error/Code@name". Returns whether the document was whole and well-formed.
bool read_xml(std::string_view document,
              const std::function<void(std::string_view path, std::string_view text)>& found);

/// The text at each path of a short document. Empty if it is not XML.
std::map<std::string, std::string> xml_values(std::string_view document);

}  // namespace landfall
