#pragma once

#include <string>
#include <string_view>

/// Paths on any store: bytes separated by slashes.
namespace landfall {

std::string join_path(std::string_view folder, std::string_view name);

/// "/a" for "/a/b", "/" for "/a", and "" for "a".
std::string_view parent_path(std::string_view path);
std::string_view base_name(std::string_view path);

/// The base name without its compression and format endings: "orders" for "in/orders.csv.gz".
std::string_view file_stem(std::string_view path);

/// Whether a relative path stays below the folder that it is joined to: no empty, "." or ".." part, and no NUL.
bool stays_inside(std::string_view relative);

}  // namespace landfall
