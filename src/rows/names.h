#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace landfall {

/// The columns that a table has beside those of its files.
inline const std::array<std::string, 4> lineage_names = {"_file", "_row", "_loaded_at", "_load_id"};

/// A name without letter case and outer spaces, and with accents composed, for comparing.
std::string fold_name(std::string_view name);

/// "order_id" for "Order ID" and for "orderId". Letters of any script are kept; it is empty if there are none.
std::string snake_case(std::string_view name);

/// A distinct name in lower snake_case for each source name, none of them in `taken` or longer than `most_bytes`.
/// A name that is already in that form keeps it; others that clash are numbered, and blank ones named by position.
std::vector<std::string> table_column_names(std::span<const std::string> source_names,
                                            std::span<const std::string> taken, std::size_t most_bytes);

/// The names as they are, but with repeats numbered and blank ones named by position.
std::vector<std::string> distinct_names(std::span<const std::string> names);

}  // namespace landfall
