#include "store/registry.h"

#include <fmt/format.h>

#include "base/text.h"
#include "store/azure/azure_kind.h"
#include "store/ftp/ftp_store.h"
#include "store/hdfs/hdfs_kind.h"
#include "store/local/local_store.h"
#include "store/retrying_store.h"
#include "store/s3/s3_kind.h"
#include "store/sftp/sftp_store.h"

namespace landfall {

const std::vector<StoreKind>& store_kinds() {
  static const std::vector<StoreKind> kinds{
      local_kind(), sftp_kind(), ftp_kind(), ftps_kind(), s3_kind(), cos_kind(), azure_kind(), hdfs_kind(),
  };
  return kinds;
}

std::shared_ptr<Store> open_store(const Connection& connection, const TransferPolicy& policy) {
  std::vector<std::string> types;
  for (const StoreKind& kind : store_kinds()) {
    if (kind.type == connection.type) return with_retries(kind.open(connection), policy);
    types.push_back(kind.type);
  }
  throw Error(Fault::usage, "store.unknown_type",
              fmt::format("A connection of type {} does not hold files.", excerpt(connection.type)),
              suggest(connection.type, types), connection.settings.where);
}

}  // namespace landfall
