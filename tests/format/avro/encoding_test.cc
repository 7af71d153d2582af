#include "avro_fixture.h"

namespace skep::avro {
namespace {

using namespace std::string_literals;

TEST(AvroBinary, NumbersAreThoseOfTheSpecification) {
  EXPECT_EQ(Longs({0, -1, 1, -2, 2, -64, 64}), "\x00\x01\x02\x03\x04\x7F\x80\x01"s);
  for (const std::int64_t value : {INT64_MIN, INT64_MAX}) {
    const std::string bytes = Longs({value});
    EXPECT_EQ(bytes.size(), 10U);
    EXPECT_EQ(Decoder(bytes).Long(), value);
    EXPECT_THROW(Decoder(std::string_view(bytes).substr(0, 9)).Long(), Damage);
  }
}

TEST(AvroBinary, DecimalsTakeTheFewestBytes) {
  EXPECT_EQ(DecimalBytes(0), "\x00"s);
  EXPECT_EQ(DecimalBytes(128), "\x00\x80"s);
  EXPECT_EQ(DecimalBytes(-128), "\x80");
  EXPECT_EQ(DecimalBytes(-129, 3), "\xFF\xFF\x7F");
  EXPECT_TRUE(DecimalFromBytes(std::string(20, '\xFF')) == -1);
  EXPECT_FALSE(DecimalFromBytes("\x01" + std::string(16, '\0')));
}

TEST(AvroBinary, ItemsThatTakeNoBytesAreLimited) {
  const SchemaPtr nulls =
      ParseSchema(R"({"type": "array", "items": {"type": "array", "items": "null"}})", "it");
  std::string bytes = Longs({100'000});
  for (int i = 0; i < 100'000; ++i) {
    bytes += Longs({1000, 0});
  }
  bytes += Longs({0}) + std::string(1000, '\0');
  EXPECT_THROW(Decoder(bytes).Skip(*nulls), Damage);
}

TEST(AvroCodecs, BlocksOfAnySizeSurviveAndNoneMayBeCutShort) {
  for (const char* name : {"deflate", "snappy", "zstandard", "bzip2", "xz"}) {
    const Codec codec = FindCodec(name).value();
    for (const std::size_t size : {0, 1, 128 << 10, 1'000'000}) {
      std::string plain(size, 'a');
      for (std::size_t i = 0; i < size; i += 97) {
        plain[i] = static_cast<char>(i);
      }
      const std::string block = Compress(codec, plain);
      std::string room;
      EXPECT_TRUE(Decompress(codec, block, room) == plain) << name << ' ' << size;
      EXPECT_THROW(Decompress(codec, block.substr(0, block.size() / 2), room), Damage)
          << name << size;
    }
    std::string scratch;
    EXPECT_THROW(Decompress(codec, std::string(100, '\xFF'), scratch), Damage) << name;
    EXPECT_LT(scratch.size(), 1U << 20) << name;
  }
}

TEST(AvroSchema, NamesAreFoundInTheirNamespaces) {
  const SchemaPtr schema = ParseSchema(R"({"type": "record", "name": "a.r", "fields": [
      {"name": "x", "type": {"type": "fixed", "name": "f", "size": 1}},
      {"name": "y", "type": {"type": "fixed", "name": "f", "namespace": "b", "size": 2}},
      {"name": "z", "type": ["f", "b.f"]}]})",
                                       "it");
  EXPECT_EQ(schema->fields[2].type->members[0]->size, 1);
  EXPECT_EQ(schema->fields[2].type->members[1]->size, 2);
}

TEST(AvroSchema, WhatIsMalformedIsRefused) {
  for (const char* text :
       {"", "7", R"("nosuch")", R"([["int"]])", R"({"type": "array"})",
        R"({"type": "fixed", "name": "f"})", R"({"type": "record", "name": 1})"}) {
    EXPECT_TRUE(Fails(ErrorCode::kInvalid, "it ", [&] { ParseSchema(text, "it"); })) << text;
  }
  EXPECT_TRUE(Fails(ErrorCode::kUnsupported, "recursive",
                    [] { ParseSchema(RecordWith(R"(["null", "r"])"), "it"); }));
  EXPECT_TRUE(Fails(ErrorCode::kLimitExceeded, "deeply",
                    [] { ParseSchema(std::string(100'000, '['), "it"); }));
}

}  // namespace
}  // namespace skep::avro
