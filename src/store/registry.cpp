#include "store/registry.h"

namespace landfall {

const std::vector<StoreKind>& store_kinds() {
  static const std::vector<StoreKind> kinds;
  return kinds;
}

}  // namespace landfall
