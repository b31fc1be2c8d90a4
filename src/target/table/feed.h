#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "shape/shaper.h"
#include "target/table/layout.h"
#include "target/table/rejects.h"
#include "target/table/warehouse.h"

namespace landfall {

/// A shipment's rows and what marks them.
struct Feed {
  Shaper& shaper;
  std::span<Delivery* const> files;
  std::span<const std::int64_t> load_ids;  ///< For each file.
  const Layout& layout;
  Instant loaded_at;
  Rejects& rejects;
  bool all_or_nothing;

  /// Inserts the rows into `table`, whose `columns` are the layout's or text that is cast to them later. Returns
  /// false if that failed a file, which leaves the transaction fit only to be rolled back.
  bool insert_into(Session& session, const std::string& table, std::span<const CatalogColumn> columns,
                   bool is_new) const;
};

}  // namespace landfall
