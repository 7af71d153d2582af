#include "format/iceberg/manifests.h"

#include <zlib.h>

#include <gtest/gtest.h>

#include "format/iceberg/deletion_vector.h"
#include "fs/memory_file.h"
#include "skep/error.h"

namespace skep::iceberg {
namespace {

using namespace std::string_literals;

Metadata TableOfOneColumn() {
  MemoryFile file("/metadata", R"({"format-version":2, "table-uuid":"u", "location":"/t",
      "last-sequence-number":0, "last-updated-ms":0, "last-column-id":1, "current-schema-id":0,
      "schemas":[{"type":"struct", "schema-id":0,
                  "fields":[{"id":1, "name":"a", "required":false, "type":"string"}]}],
      "default-spec-id":0, "last-partition-id":1000, "partition-specs":[{"spec-id":0,
      "fields":[{"source-id":1, "field-id":1000, "name":"a", "transform":"identity"}]}]})");
  return ReadMetadata(file);
}

EncodedManifest TwoEntries(const Metadata& metadata) {
  const auto file = [](const char* path, Value key) {
    return DataFile{.path = path,
                    .format = "ORC",
                    .partition = {std::move(key)},
                    .rows = 3,
                    .size = 9,
                    .metrics = {{.id = 1, .nulls = 0, .lower = "x", .upper = "x"}}};
  };
  const std::vector<Entry> entries = {{Status::kAdded, 7, {}, {}, file("/new", Value::String("x"))},
                                      {Status::kExisting, 6, 2, 2, file("/old", Value())}};
  return EncodeManifest(metadata, entries, {.id = 7, .sequence = 5});
}

// Whatever a byte becomes, `read` returns or throws an error that is not internal.
void DamageEveryByte(const std::string& bytes,
                     const std::function<void(const std::string&)>& read) {
  for (std::size_t at = 0; at < bytes.size(); ++at) {
    for (const int mask : {0x01, 0x40, 0xFF}) {
      std::string damaged = bytes;
      damaged[at] = static_cast<char>(damaged[at] ^ mask);
      try {
        read(damaged);
      } catch (const Error& error) {
        ASSERT_NE(error.code(), ErrorCode::kInternal) << at << ": " << error.what();
      }
    }
  }
}

TEST(Manifests, NewEntriesInheritTheirSequenceNumber) {
  const Metadata metadata = TableOfOneColumn();
  EncodedManifest encoded = TwoEntries(metadata);
  encoded.manifest.sequence = 8;  // As after a commit is tried again.
  MemoryFile file("/manifest", encoded.bytes);
  const std::vector<Entry> entries = ReadManifest(file, encoded.manifest, metadata.spec(), {});
  ASSERT_EQ(entries.size(), 2);
  EXPECT_EQ(entries[0].sequence, 8);
  EXPECT_EQ(entries[1].sequence, 2);
  EXPECT_TRUE(entries[1].file.partition[0].is_null());
  EXPECT_TRUE(encoded.manifest.partitions[0].has_null);
  EXPECT_EQ(encoded.manifest.partitions[0].lower, "x");
}

TEST(Manifests, SurviveDamage) {
  const Metadata metadata = TableOfOneColumn();
  const EncodedManifest encoded = TwoEntries(metadata);
  DamageEveryByte(encoded.bytes, [&](const std::string& bytes) {
    MemoryFile file("/manifest", bytes);
    ReadManifest(file, encoded.manifest, metadata.spec(), {});
  });
  DamageEveryByte(EncodeManifestList({&encoded.manifest, 1}, {.id = 7}),
                  [](const std::string& bytes) {
                    MemoryFile file("/list", bytes);
                    ReadManifestList(file);
                  });
}

std::vector<std::int64_t> ReadBitmap(const std::string& bitmap, std::int64_t count) {
  const auto big_endian = [](std::uint64_t n) {
    return std::string{static_cast<char>(n >> 24), static_cast<char>(n >> 16),
                       static_cast<char>(n >> 8), static_cast<char>(n)};
  };
  const std::string body = "\xD1\xD3\x39\x64" + bitmap;
  const std::vector<Bytef> bytes(body.begin(), body.end());
  MemoryFile file("/puffin", big_endian(body.size()) + body +
                                 big_endian(crc32_z(0, bytes.data(), bytes.size())));
  return ReadDeletionVector(file, {0, file.size()}, count);
}

// By Roaring's specification: the array {1, 5} under the key 0, and the run 3 to 4 under the key 1.
TEST(DeletionVectors, AreReadAndSurviveDamage) {
  const std::string bitmap =
      "\2\0\0\0\0\0\0\0"
      "\0\0\0\0\x3A\x30\0\0\1\0\0\0\0\0\1\0\x10\0\0\0\1\0\5\0"
      "\1\0\0\0\x3B\x30\0\0\1\0\0\1\0\1\0\3\0\1\0"s;
  EXPECT_EQ(ReadBitmap(bitmap, 4),
            (std::vector<std::int64_t>{1, 5, (1LL << 32) + 3, (1LL << 32) + 4}));
  EXPECT_THROW(ReadBitmap(bitmap, 3), Error);
  DamageEveryByte(bitmap, [](const std::string& bytes) { ReadBitmap(bytes, 4); });
}

}  // namespace
}  // namespace skep::iceberg
