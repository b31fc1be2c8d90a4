#include "store/s3/s3_address.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"

namespace landfall {
namespace {

Endpoint amazon_endpoint(std::string_view service, std::string_view region) {
  return {"https", fmt::format("{}.{}.amazonaws.com{}", service, region, region.starts_with("cn-") ? ".cn" : "")};
}

bool is_amazon(const Endpoint& endpoint) {
  return endpoint.host.ends_with(".amazonaws.com") || endpoint.host.ends_with(".amazonaws.com.cn");
}

Endpoint endpoint_of(const S3Settings& settings, const Location& where) {
  if (!settings.endpoint.empty()) return Endpoint::parse(settings.endpoint, where);
  if (settings.is_cos) return {"https", fmt::format("cos.{}.myqcloud.com", settings.region)};
  return amazon_endpoint("s3", settings.region);
}

}  // namespace

bool is_host_label(std::string_view text) {
  return !text.empty() && text.size() <= 63 &&
         text.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-") == std::string_view::npos;
}

S3Address::S3Address(const S3Settings& settings, const Location& where)
    : addressing_(settings.addressing),
      follows_region_(settings.endpoint.empty() && !settings.is_cos),
      endpoint_(endpoint_of(settings, where)),
      sts_(is_amazon(endpoint_) ? amazon_endpoint("sts", settings.region) : endpoint_),
      place_prefix_(settings.is_cos ? "cosn:/" : "s3:/") {
  if (!settings.login.sts_endpoint.empty()) sts_ = Endpoint::parse(settings.login.sts_endpoint, where);
  // At Amazon and Tencent a bucket is the same from every region and endpoint.
  if (!settings.is_cos && !is_amazon(endpoint_)) place_prefix_ += '/' + endpoint_.host + endpoint_.path;
}

Endpoint S3Address::of(const ObjectName& name, std::string_view region) const {
  Endpoint address = follows_region_ ? amazon_endpoint("s3", region) : endpoint_;
  address.path += '/';
  if (!goes_in_host(name.bucket)) {
    address.path += percent_encode(name.bucket) + (name.key.empty() ? "" : "/");
  } else if (follows_region_ || !address.host.starts_with(name.bucket + '.')) {  // Consoles show it with the bucket.
    address.host.insert(0, name.bucket + '.');
  }
  address.path += percent_encode(name.key, "/");
  return address;
}

bool S3Address::goes_in_host(std::string_view bucket) const {
  using enum S3Settings::Addressing;
  if (addressing_ == virtual_host) return std::ranges::all_of(split(bucket, '.'), is_host_label);
  // Amazon's certificates do not cover a name with dots.
  return addressing_ == automatic && is_amazon(endpoint_) && is_host_label(bucket);
}

}  // namespace landfall
