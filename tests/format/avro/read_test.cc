#include "avro_fixture.h"
#include "format/damage.h"
#include "format/losses.h"
#include "types/datetime.h"

namespace skep::avro {
namespace {

using enum TypeKind;

constexpr const char* kMillis = R"({"type": "long", "logicalType": "timestamp-millis"})";
constexpr const char* kInts = R"({"type": "array", "items": "int"})";

TEST_F(AvroTest, RangesOfAnySizeReadAndNumberEachRowOnce) {
  const std::string path =
      PutFile(RecordWith(R"("long")"),
              {{2, Longs({0, 1})}, {0, ""}, {1, Longs({2})}, {3, Longs({3, 4, 5})}});
  ReadOptions options = OptionsFor(Declare({{"v", kBigInt}}));
  options.row_numbers = true;
  const auto scan = AvroDriver().StartScan(options);
  const std::vector<Type> types = {kBigInt, kBigInt};
  const std::int64_t size = std::ssize(Content(path));
  for (std::int64_t step = 1; step <= size; ++step) {
    Lines lines;
    for (std::int64_t offset = 0; offset < size; offset += step) {
      const auto reader = scan->Open(fs_->Open(path), {offset, step});
      duckdb::DataChunk chunk;
      for (InitializeChunk(chunk, types); reader->Next(chunk); chunk.Reset()) {
        AppendLines(lines, ViewChunk(chunk, types));
      }
    }
    ASSERT_EQ(lines, (Lines{"0\t0", "1\t1", "2\t2", "3\t3", "4\t4", "5\t5"})) << step;
  }
}

TEST_F(AvroTest, ListsComeInRunsAndMapsRepeatKeys) {
  EXPECT_EQ(Show(kInts, Longs({2, 1, 2, -1, 1, 3, 0}), Type::Array(kInt)), "[1,2,3]");
  EXPECT_EQ(Show(R"({"type": "map", "values": "int"})",
                 Longs({3}) + Sized("a") + Longs({1}) + Sized("b") + Longs({2}) + Sized("a") +
                     Longs({3, 0}),
                 Type::Map(kString, kInt)),
            R"({"a":3,"b":2})");
}

TEST_F(AvroTest, MoreItemsThanABatchAreConverted) {
  std::string bytes = Longs({5000});
  std::string expected;
  for (int i = 0; i < 5000; ++i) {
    bytes += Longs({i});
    expected += (i == 0 ? "[" : ",") + (i < 128 ? std::to_string(i) : "null");
  }
  EXPECT_EQ(Show(kInts, bytes + Longs({0}), Type::Array(kTinyInt)), expected + "]");
  EXPECT_TRUE(Mentions(warnings_.Take().at(0), "has '128', which TINYINT cannot hold"));
}

TEST_F(AvroTest, UnionsAreResolvedByType) {
  const std::string type = R"(["int", "null", "string"])";
  EXPECT_EQ(Show(type, Longs({0, 7}), Type::Union({kString, kBigInt})), "{1:7}");
  EXPECT_EQ(Show(type, Longs({2}) + Sized("x"), Type::Union({kString, kBigInt})), R"({0:"x"})");
  EXPECT_EQ(Show(type, Longs({1}), Type::Union({kInt, kString})), "NULL");
  EXPECT_EQ(Show(type, Longs({0, 7}), kString), "7");
  EXPECT_EQ(Show(R"("int")", Longs({7}), Type::Union({kString, kInt})), "{1:7}");

  const std::string mixed = R"(["int", )" + std::string(kInts) + "]";
  EXPECT_EQ(Show(mixed, Longs({0, 7}), kInt), "7");
  EXPECT_TRUE(Fails(ErrorCode::kColumnMismatch, "array<int> where column v",
                    [&] { Show(mixed, Longs({1, 0}), kInt); }));
}

TEST_F(AvroTest, ARewriteDoesNotNarrowTheBranchOfAUnion) {
  const std::string path =
      PutFile(RecordWith(R"(["int", "string"])"), {{1, Longs({1}) + Sized("x")}});
  FileSchema schema = Declare({{"v", kInt}});
  EXPECT_EQ(ReadAs(path, schema), Lines{"NULL"});
  schema.properties.emplace(kLosslessReads, "true");
  EXPECT_TRUE(Fails(ErrorCode::kColumnMismatch, "could lose", [&] { ReadAs(path, schema); }));
  schema.columns[0].type = Type::Union({kString, kBigInt});
  EXPECT_EQ(ReadAs(path, schema), Lines{R"({0:"x"})"});
}

TEST_F(AvroTest, TheDeclaredTypeSettlesWhatANumberMeans) {
  EXPECT_EQ(Show(R"("long")", Longs({1500}), kTimestamp), "1970-01-01 00:00:01.5");
  EXPECT_EQ(Show(R"("int")", Longs({31}), kDate), "1970-02-01");
  EXPECT_EQ(Show(kMillis, Longs({1500}), kBigInt), "1500");
  EXPECT_TRUE(Fails(ErrorCode::kColumnMismatch, "where column v", [&] {
    Show(R"({"type": "long", "logicalType": "time-micros"})", Longs({1}), kTimestamp);
  }));
}

TEST_F(AvroTest, WhatNoHiveTypeHoldsIsNullWithAWarningOrStopsARewrite) {
  const std::string path = PutFile(RecordWith(kMillis), {{1, Longs({INT64_MAX})}});
  FileSchema schema = Declare({{"v", kTimestamp}});
  EXPECT_EQ(ReadAs(path, schema), Lines{"NULL"});
  EXPECT_TRUE(Mentions(warnings_.Take().at(0), "BIGINT"));
  schema.properties.emplace(kLosslessReads, "true");
  EXPECT_TRUE(Fails(ErrorCode::kColumnMismatch, "would lose", [&] { ReadAs(path, schema); }));

  const char* wide = R"({"type": "bytes", "logicalType": "decimal", "precision": 60, "scale": 1})";
  EXPECT_EQ(Show(wide, Sized("\x0F"), Type::Decimal(5, 2)), "1.50");
  EXPECT_EQ(Show(wide, Sized(std::string(20, '\x0F')), Type::Decimal(38, 1)), "NULL");
}

TEST_F(AvroTest, TheHeaderSaysWhichZoneAndCalendar) {
  const std::string type = RecordOf(
      R"({"name": "d", "type": {"type": "int", "logicalType": "date"}}, {"name": "t", "type": )" +
      std::string(kMillis) + "}");
  const std::int64_t day = DaysFromCivil({1000, 1, 1});
  FileSchema schema = Declare({{"d", kDate}, {"t", kTimestamp}});
  schema.settings.Set("hive.local.time.zone", "America/Los_Angeles");
  const auto read = [&](const Properties& metadata) {
    return ReadAs(PutFile(type, {{1, Longs({day, day * 86'400'000})}}, metadata), schema).at(0);
  };
  // As Hive 3.1 reads them.
  EXPECT_EQ(read({}), "1000-01-01\t0999-12-31 16:07:02");
  EXPECT_EQ(read({{"writer.time.zone", "UTC"}}), "1000-01-01\t1000-01-01 00:00:00");
  // As Hive 4 does.
  const std::string hybrid = "0999-12-27\t0999-12-26 16:00:00";
  EXPECT_EQ(read({{"writer.time.zone", "UTC"}, {"writer.proleptic", "false"}}),
            "0999-12-27\t0999-12-27 00:00:00");
  EXPECT_EQ(read({{"org.apache.spark.version", "2.4.8"}}), hybrid);
  schema.settings.Set("hive.avro.proleptic.gregorian.default", "false");
  EXPECT_EQ(read({}), hybrid);
  schema.settings.Set("hive.avro.timestamp.skip.conversion", "true");
  EXPECT_EQ(read({{"org.apache.spark.version", "3.5.0"}}), "1000-01-01\t1000-01-01 00:00:00");
}

TEST_F(AvroTest, UnusedFieldsAreSkippedAndAColumnMayBeAskedForTwice) {
  const std::string path = PutFile(
      RecordOf(R"({"name": "skipped", "type": {"type": "map", "values": ["null", "string"]}},
                  {"name": "s", "type": {"type": "record", "name": "s", "fields": [
                    {"name": "a", "type": "int"}, {"name": "b", "type": "int"}]}})"),
      {{1, Longs({1}) + Sized("k") + Longs({1}) + Sized("v") + Longs({0, 1, 2})}});
  ReadOptions options = OptionsFor(Declare({{"s", Type::Struct({{"a", kInt}, {"b", kInt}})}}));
  options.projection = {0, 0};
  options.used_fields[0] = Type::Struct({{"a", kVoid}, {"b", kInt}});
  EXPECT_EQ(Read(AvroDriver(), path, options), Lines{"{\"a\":null,\"b\":2}\t{\"a\":null,\"b\":2}"});
}

TEST_F(AvroTest, WideRowsComeInShortBatches) {
  const std::vector<Block> blocks(20, {1, Sized(std::string(1 << 20, 'x'))});
  const std::string path = PutFile(RecordWith(R"("string")"), blocks);
  const auto scan = AvroDriver().StartScan(OptionsFor(Declare({{"v", kString}})));
  duckdb::DataChunk chunk;
  InitializeChunk(chunk, std::vector<Type>{kString});
  ASSERT_TRUE(scan->Open(fs_->Open(path), {0, INT64_MAX})->Next(chunk));
  EXPECT_LE(chunk.size(), 8U);
}

TEST_F(AvroTest, DamageIsNamed) {
  const auto fails = [&](const std::string& type, const Block& block, std::string_view reason) {
    const std::string path = PutFile(RecordWith(type), {block});
    const auto read = [&] { ReadAs(path, Declare({{"v", kString}})); };
    EXPECT_TRUE(Fails(ErrorCode::kCorruptFile, path, read));
    EXPECT_TRUE(Fails(ErrorCode::kCorruptFile, reason, read));
  };
  fails(R"("int")", {1, Longs({1, 2})}, "after its last row");
  fails(R"("int")", {2, Longs({1})}, "does not end");
  fails(R"("int")", {1, Longs({1LL << 31})}, "32 bits");
  fails(R"("string")", {1, Longs({-1})}, "past the end");
  fails(R"(["null", "int"])", {1, Longs({2})}, "no such branch");
  fails(R"({"type": "enum", "name": "e", "symbols": ["A"]})", {1, Longs({1})}, "no such symbol");
  fails(R"("null")", {1 << 29, ""}, "more rows");
}

// Of the codecs that have checksums, Snappy's is the one that Skep's own code checks.
TEST_F(AvroTest, EveryChangeToASnappyBlockIsFound) {
  const std::string path =
      PutFile(RecordWith(R"("string")"), {{2, Sized("one") + Sized("two")}, {1, Sized("three")}},
              {}, Codec::kSnappy);
  const std::string sound = Content(path);
  const auto scan = AvroDriver().StartScan(OptionsFor(Declare({})));
  const auto count = [&](std::string_view bytes) {
    const std::int64_t half = std::ssize(sound) - 20;
    for (const ByteRange range : {ByteRange{0, half}, ByteRange{half, 20}}) {
      const auto reader = scan->Open(std::make_unique<FileInMemory>(bytes), range);
      for (duckdb::DataChunk chunk; reader->Next(chunk);) {
      }
    }
  };
  count(sound);
  for (std::size_t place = HeaderOf(path).size - kMarkerSize; place < sound.size(); ++place) {
    for (const char bits : {'\x01', '\x08', '\x80'}) {
      std::string bytes = sound;
      bytes[place] ^= bits;
      EXPECT_TRUE(Fails(ErrorCode::kCorruptFile, "/in/memory", [&] { count(bytes); })) << place;
    }
  }
  EXPECT_TRUE(Fails(ErrorCode::kCorruptFile, "cut short",
                    [&] { count(std::string_view(sound).substr(0, sound.size() - 1)); }));
}

}  // namespace
}  // namespace skep::avro
