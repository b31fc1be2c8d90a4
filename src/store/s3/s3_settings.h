#pragma once

#include <string>
#include <vector>

#include "store/http/object_store.h"
#include "store/s3/aws_login.h"

namespace landfall {

/// A connection to S3, or to a store that speaks its protocol.
struct S3Settings : ObjectSettings {
  enum class Addressing { automatic, path, virtual_host };
  enum class Listing { v1, v2 };

  bool is_cos = false;
  std::string endpoint;
  std::string region;
  std::vector<std::string> buckets;
  AwsLoginSettings login;
  Addressing addressing = Addressing::automatic;
  Listing listing = Listing::v2;
  bool encode_listing = true;
  bool requester_pays = false;
  std::string kms_key;
};

}  // namespace landfall
