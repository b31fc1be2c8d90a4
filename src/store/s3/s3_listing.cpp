#include "store/s3/s3_listing.h"

#include <algorithm>

#include "base/text.h"
#include "store/http/wire.h"
#include "store/http/xml.h"

namespace landfall {
namespace {

void url_decode(std::string& text) {
  std::ranges::replace(text, '+', ' ');
  if (text.contains('%')) text = percent_decode(text);
}

std::optional<Page> read_buckets(std::string_view document) {
  Page page;
  bool is_listing = false;
  const bool whole = read_xml(document, [&](std::string_view path, std::string_view text) {
    if (path == "ListAllMyBucketsResult") is_listing = true;
    if (path.ends_with("/Bucket/Name")) page.entries.push_back({.path = std::string(text), .is_folder = true});
    if (path.ends_with("/ContinuationToken")) page.token = text;
  });
  if (!whole || !is_listing) return std::nullopt;
  page.goes_on = !page.token.empty();
  return page;
}

}  // namespace

HttpFields s3_listing_query(const PageRequest& request, const S3Settings& settings) {
  const bool v1 = settings.listing == S3Settings::Listing::v1 && !request.bucket.empty();
  HttpFields query;
  if (!request.token.empty()) query.emplace_back(v1 ? "marker" : "continuation-token", request.token);
  if (request.bucket.empty()) return query;
  query.emplace_back("prefix", request.prefix);
  if (!v1) query.emplace_back("list-type", "2");
  if (!request.deep) query.emplace_back("delimiter", "/");
  if (request.first_only) query.emplace_back("max-keys", "1");
  if (settings.encode_listing) query.emplace_back("encoding-type", "url");
  return query;
}

std::optional<Page> read_s3_listing(std::string_view document, const PageRequest& request, const S3Settings& settings) {
  if (request.bucket.empty()) return read_buckets(document);
  const bool v1 = settings.listing == S3Settings::Listing::v1;
  Page page;
  ListedObject object;
  std::optional<bool> truncated;
  bool is_encoded = false;
  bool is_sound = true;
  const bool whole = read_xml(document, [&](std::string_view path, std::string_view text) {
    constexpr std::string_view root = "ListBucketResult/";
    if (!path.starts_with(root)) return;
    path.remove_prefix(root.size());
    if (path == "Contents/Key") {
      object.key = text;
    } else if (path == "Contents/Size") {
      object.size = parse_unsigned(text);
    } else if (path == "Contents/LastModified") {
      object.modified = parse_iso_time(text);
    } else if (path == "Contents/ETag") {
      object.etag = bare_etag(text);
    } else if (path == "Contents") {
      is_sound &= object.move_to(page);
    } else if (path == "CommonPrefixes/Prefix") {
      page.entries.push_back({.path = std::string(text), .is_folder = true});
    } else if (path == "IsTruncated") {
      truncated = ascii_lower(text) != "false";
    } else if (path == (v1 ? "NextMarker" : "NextContinuationToken")) {
      page.token = text;
    } else if (path == "EncodingType") {
      is_encoded = text == "url";
    }
  });
  if (!whole || !is_sound || !truncated) return std::nullopt;

  page.goes_on = *truncated;
  if (is_encoded) {
    for (FileInfo& entry : page.entries) url_decode(entry.path);
    if (v1) url_decode(page.token);
  }
  if (v1 && page.token.empty() && !page.entries.empty()) {
    page.token = std::ranges::max_element(page.entries, {}, &FileInfo::path)->path;
  }
  return page;
}

}  // namespace landfall
