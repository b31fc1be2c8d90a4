#include "target/target.h"

namespace landfall {

LedgerEntry Parcel::sealed() const {
  LedgerEntry sealed = entry;
  sealed.digest = content->digest();
  sealed.rows = rows_read - rows_rejected;
  sealed.rejected = rows_rejected;
  sealed.committed = now();
  return sealed;
}

}  // namespace landfall
