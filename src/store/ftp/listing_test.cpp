#include "store/ftp/listing.h"

#include <gtest/gtest.h>

namespace landfall::ftp {
namespace {

using Kind = Entry::Kind;

void expect_entry(const std::optional<Entry>& entry, Kind kind, std::string_view name, std::uint64_t size = 0) {
  ASSERT_TRUE(entry) << name;
  EXPECT_EQ(entry->kind, kind);
  EXPECT_EQ(entry->name, name);
  EXPECT_EQ(kind == Kind::file ? entry->size.value() : 0, size);
}

TEST(FtpListing, ReadsUnixAndDosLines) {
  expect_entry(parse_list_line("-rw-r--r--  1 0  0  12 Jan 02 10:00  5 Mar 3 2020 x"), Kind::file, " 5 Mar 3 2020 x",
               12);
  expect_entry(parse_list_line("drwxr-xr-x+ 2 ftp ftp 4096 Sep  3  2020 in"), Kind::folder, "in");
  expect_entry(parse_list_line("lrwxrwxrwx 1 a b 5 Sep 13  2020 new -> a.csv"), Kind::link, "new");
  expect_entry(parse_list_line("09-13-20  12:26PM       <DIR>          out box"), Kind::folder, "out box");
  expect_entry(parse_list_line("09-13-2020  02:26AM           5000000000 a\xe9.csv"), Kind::file, "a\xe9.csv",
               5'000'000'000);
  expect_entry(parse_list_line("total 8"), Kind::ignored, "");
  EXPECT_FALSE(parse_list_line("ORDERS.CSV;1  2/4  13-SEP-2020 12:26"));
}

TEST(FtpListing, ReadsMlsdLines) {
  const auto entry = parse_mlsd_line("Type=file;Size=3;Modify=20200913122640.123;  a;b");
  expect_entry(entry, Kind::file, " a;b", 3);
  EXPECT_EQ(entry->modified, Instant(std::chrono::seconds(1'600'000'000)));
  expect_entry(parse_mlsd_line("type=cdir; /in"), Kind::ignored, "/in");
  expect_entry(parse_mlsd_line("type=OS.unix=slink:/x; a"), Kind::link, "a");
  EXPECT_FALSE(parse_mlsd_line("-rw-r--r-- 1 a b"));
}

}  // namespace
}  // namespace landfall::ftp
