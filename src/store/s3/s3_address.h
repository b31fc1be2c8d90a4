#pragma once

#include <string>
#include <string_view>

#include "store/s3/s3_settings.h"

namespace landfall {

/// Whether the text can be one label of a host name.
bool is_host_label(std::string_view text);

/// Where a connection's requests go.
class S3Address {
 public:
  S3Address(const S3Settings& settings, const Location& where);

  /// The scheme, host and encoded path for an object, a bucket or the list of buckets.
  Endpoint of(const ObjectName& name, std::string_view region) const;
  const Endpoint& sts() const { return sts_; }
  /// What comes before a path in its place.
  const std::string& place_prefix() const { return place_prefix_; }

 private:
  bool goes_in_host(std::string_view bucket) const;

  S3Settings::Addressing addressing_;
  bool follows_region_;
  Endpoint endpoint_;
  Endpoint sts_;
  std::string place_prefix_;
};

}  // namespace landfall
