#include "store/s3/s3_kind.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "store/http/lender.h"
#include "store/http/wire.h"
#include "store/s3/s3_address.h"
#include "store/s3/s3_store.h"

namespace landfall {
namespace {

void declare_shared(S3Settings& settings, Options& options) {
  options.add("buckets", settings.buckets,
              "The buckets whose URLs use this connection. Without it, all that no other connection names.");
  options.choice("listing", settings.listing, {"v1", "v2"}, "The version of the listing call.");
  options.add("encode_listing", settings.encode_listing,
              "Ask for percent-encoded names in listings. Turn it off for a store that garbles them.");
  settings.declare_transfers(options);
}

struct AmazonSettings : S3Settings {
  void declare(Options& options) {
    options.add("endpoint", endpoint, "The URL of a compatible store. Default: Amazon S3.");
    options.add("region", region, "Default: the environment's or profile's, or us-east-1. A bucket's own is found.");
    login.declare(options);
    options.choice("addressing", addressing, {"auto", "path", "virtual"},
                   "Whether the bucket goes in the path or the host name. auto is virtual only for Amazon S3.");
    options.add("requester_pays", requester_pays, "Accept the charges of a Requester Pays bucket.");
    options.add("kms_key", kms_key, "Encrypt what is written with this KMS key, rather than the bucket's default.");
    declare_shared(*this, options);
  }
};

struct CosSettings : S3Settings {
  CosSettings() {
    is_cos = true;
    addressing = Addressing::virtual_host;
    listing = Listing::v1;
  }

  void declare(Options& options) {
    options.add("region", region, "The buckets' region, such as ap-guangzhou.").required();
    options.add("endpoint", endpoint, "What follows the bucket in the host name. Default: cos.REGION.myqcloud.com.");
    login.declare_keys(options);
    declare_shared(*this, options);
  }
};

std::unique_ptr<Store> open_checked(const S3Settings& settings, const Connection& connection) {
  // A compatible store may call its region anything. Otherwise it becomes part of a host name.
  if (settings.endpoint.empty() && !is_host_label(settings.region)) {
    throw bad_value(connection.settings, fmt::format("{} is not the name of a region.", excerpt(settings.region)),
                    "Write it as in eu-west-1 or ap-guangzhou.");
  }
  return open_s3(settings, connection);
}

std::unique_ptr<Store> open_amazon(const Connection& connection) {
  auto settings = settings_of<AmazonSettings>(connection);
  if (settings.region.empty()) settings.region = first_set({configured_aws_region(settings.login), "us-east-1"});
  return open_checked(settings, connection);
}

std::unique_ptr<Store> open_cos(const Connection& connection) {
  auto settings = settings_of<CosSettings>(connection);
  AwsKeys& keys = settings.login.keys;
  if (keys.id.empty() && keys.secret.empty()) {
    keys = {environment("TENCENTCLOUD_SECRET_ID"), environment("TENCENTCLOUD_SECRET_KEY"),
            environment("TENCENTCLOUD_SESSION_TOKEN")};
  }
  if (keys.id.empty()) settings.login.way = AwsLoginSettings::Way::anonymous;  // Never Amazon's keys.
  return open_checked(settings, connection);
}

template <class Settings>
std::optional<Connection> lender_for(const Url& url, const std::string& bucket, std::span<const Connection> known) {
  refuse_login_in(url);
  return choose_lender(url, known, [&](const Connection& connection) {
    const std::vector<std::string> buckets = settings_of<Settings>(connection).buckets;
    if (buckets.empty()) return Fit::possible;
    return std::ranges::contains(buckets, bucket) ? Fit::named : Fit::none;
  });
}

Place locate_amazon(const Url& url, std::span<const Connection> known) {
  const std::optional<Connection> lender = lender_for<AmazonSettings>(url, url.host, known);
  if (!url.port.empty()) {
    throw Error(Fault::usage, "store.address", "An s3:// URL starts with a bucket, not a server.",
                "Make a connection with this endpoint, and write s3://BUCKET/path or CONNECTION:BUCKET/path.");
  }
  const std::string endpoint = first_set({environment("AWS_ENDPOINT_URL_S3"), environment("AWS_ENDPOINT_URL")});
  return {lender.value_or(implied_connection("s3", {{"endpoint", endpoint}})), '/' + url.host + url.path};
}

/// cosn://bucket-appid/path, where the bucket may go on as its host name: .cos.REGION.myqcloud.com.
Place locate_cos(const Url& url, std::span<const Connection> known) {
  const std::vector<std::string_view> labels = split(url.host, '.');
  const std::string bucket(labels.empty() ? "" : labels.front());
  const std::string path = '/' + bucket + url.path;
  if (auto lender = lender_for<CosSettings>(url, bucket, known)) return {std::move(*lender), path};
  const std::string region =
      labels.size() > 2 && labels[1] == "cos" ? std::string(labels[2]) : environment("TENCENTCLOUD_REGION");
  if (region.empty()) {
    throw Error(Fault::usage, "store.no_connection",
                fmt::format("Nothing says which region the bucket {} is in.", excerpt(bucket)),
                "Add a connection of type cos, or set TENCENTCLOUD_REGION.");
  }
  return {implied_connection("cos", {{"region", region}}), path};
}

}  // namespace

StoreKind s3_kind() { return {"s3", {"s3", "s3a", "s3n"}, options_of<AmazonSettings>, open_amazon, locate_amazon}; }

StoreKind cos_kind() { return {"cos", {"cosn", "cos"}, options_of<CosSettings>, open_cos, locate_cos}; }

}  // namespace landfall
