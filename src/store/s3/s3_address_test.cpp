#include "store/s3/s3_address.h"

#include <gtest/gtest.h>

namespace landfall {
namespace {

std::string url(const S3Settings& settings, std::string_view path) {
  const Endpoint address = S3Address(settings, {}).of(ObjectName(path), settings.region);
  return address.scheme + "://" + address.host + address.path;
}

TEST(S3Address, Amazon) {
  S3Settings settings;
  settings.region = "eu-west-1";
  EXPECT_EQ(url(settings, "/orders/in/a b+.csv"), "https://orders.s3.eu-west-1.amazonaws.com/in/a%20b%2B.csv");
  EXPECT_EQ(url(settings, "/with.dots/a"), "https://s3.eu-west-1.amazonaws.com/with.dots/a");
  EXPECT_EQ(url(settings, "/other.example#/a"), "https://s3.eu-west-1.amazonaws.com/other.example%23/a");
  EXPECT_EQ(S3Address(settings, {}).place_prefix() + "/orders/a", "s3://orders/a");
  settings.region = "cn-north-1";
  EXPECT_EQ(url(settings, "/"), "https://s3.cn-north-1.amazonaws.com.cn/");
  EXPECT_EQ(S3Address(settings, {}).sts().host, "sts.cn-north-1.amazonaws.com.cn");
}

TEST(S3Address, CosFollowsFromRegionAndBucket) {
  S3Settings settings;
  settings.is_cos = true;
  settings.addressing = S3Settings::Addressing::virtual_host;
  settings.region = "ap-guangzhou";
  EXPECT_EQ(url(settings, "/orders-125/a"), "https://orders-125.cos.ap-guangzhou.myqcloud.com/a");
  settings.endpoint = "https://orders-125.cos.ap-guangzhou.myqcloud.com/";
  EXPECT_EQ(url(settings, "/orders-125/a"), "https://orders-125.cos.ap-guangzhou.myqcloud.com/a");
}

}  // namespace
}  // namespace landfall
