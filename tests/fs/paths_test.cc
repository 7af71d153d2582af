#include "fs/paths.h"

#include <gtest/gtest.h>

#include "skep/error.h"

namespace skep {
namespace {

TEST(Paths, AUrlKeepsItsSchemeAndNeverLeavesItsRoot) {
  EXPECT_EQ(ResolveLocation("S3A://bucket//a/./b/"), "s3a://bucket/a/b");
  EXPECT_EQ(ResolveLocation("s3://bucket/"), "s3://bucket");
  EXPECT_EQ(ResolveLocation("s3n://bucket/../../other/a"), "s3n://bucket/other/a");
  EXPECT_EQ(ResolveLocation("hdfs:/a"), "hdfs:///a");
  EXPECT_EQ(ResolveLocation("webhdfs://host:9870/a b"), "webhdfs://host:9870/a b");
}

TEST(Paths, ARelativeLocationStartsFromARemoteBase) {
  EXPECT_EQ(ResolveLocation("k=1", "s3a://bucket/t"), "s3a://bucket/t/k=1");
  EXPECT_EQ(ResolveLocation("../../u", "s3a://bucket/t"), "s3a://bucket/u");
  EXPECT_EQ(ResolveLocation("/data", "s3a://bucket/t"), "/data");
}

TEST(Paths, ARootIsItsOwnParent) {
  EXPECT_EQ(ParentPath("s3a://bucket/a"), "s3a://bucket");
  EXPECT_EQ(ParentPath("s3a://bucket"), "s3a://bucket");
  EXPECT_EQ(ParentPath("hdfs:///a"), "hdfs://");
  EXPECT_EQ(ParentPath("hdfs://"), "hdfs://");
  EXPECT_EQ(ParentPath("/"), "/");
  EXPECT_FALSE(IsWithin("s3a://bucket2/a", "s3a://bucket"));
}

TEST(Paths, OnlyTheSchemesOfS3AreOneObjectStore) {
  for (const char* path : {"s3://bucket/a", "s3a://bucket/a", "s3n://bucket/a"}) {
    EXPECT_TRUE(IsObjectPath(path)) << path;
    EXPECT_EQ(WithMainScheme(path), "s3://bucket/a");
  }
  for (const char* path : {"/s3://a", "s3x://bucket/a", "hdfs://host/a", "webhdfs://host/a"}) {
    EXPECT_FALSE(IsObjectPath(path)) << path;
    EXPECT_EQ(WithMainScheme(path), path);
  }
}

TEST(Paths, BadUrlsAreRefused) {
  for (const char* url : {"s3://", "s3:///a", "s3://id:key@bucket/a", "s3://id:k/y@bucket",
                          "s3://bucket:9000/a", "webhdfs://ann@host/a", "webhdfs://host?x/a",
                          "webhdfs://host/a?delegation=x", "gs://bucket/a"}) {
    EXPECT_THROW(ResolveLocation(url), Error) << url;
  }
}

}  // namespace
}  // namespace skep
