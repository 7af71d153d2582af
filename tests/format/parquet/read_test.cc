#include <array>
#include <cmath>

#include "format/parquet/int96.h"
#include "parquet_fixture.h"

namespace skep {
namespace {

using enum TypeKind;
using parquet::SchemaNode;
using Annotation = SchemaNode::Annotation;
using Storage = SchemaNode::Storage;
using Levels = std::vector<std::int16_t>;
using Op = Predicate::Op;

constexpr auto kRequired = SchemaNode::Repetition::kRequired;
constexpr auto kOptional = SchemaNode::Repetition::kOptional;
constexpr auto kRepeated = SchemaNode::Repetition::kRepeated;
constexpr const char* kJava = "parquet-mr version 1.10.0";

SchemaNode Int32(SchemaNode::Repetition repetition, std::string name) {
  return {std::move(name), repetition, Storage::kInt32};
}

SchemaNode Group(SchemaNode::Repetition repetition, std::string name,
                 std::vector<SchemaNode> children, Annotation annotation = Annotation::kNone) {
  return {std::move(name), repetition, Storage::kGroup, annotation, std::move(children)};
}

SchemaNode ListOf(SchemaNode repeated) {
  return Group(kRequired, "c", {std::move(repeated)}, Annotation::kList);
}

TEST_F(ParquetTest, ReadsEveryListLayout) {
  // Two rows: two elements, then none.
  const Levels definitions = {1, 1, 0};
  const Levels repetitions = {0, 1, 0};
  const std::array<std::int32_t, 2> values = {7, 8};
  const parquet::LeafBatch leaf{definitions, repetitions, values.data()};
  const SchemaNode x = Int32(kRequired, "x");

  for (const SchemaNode& layout : {Int32(kRepeated, "c"), ListOf(Int32(kRepeated, "array")),
                                   ListOf(Group(kRepeated, "list", {x}))}) {
    EXPECT_EQ(ReadAs(Encode({layout}, {leaf}), Type::Array(kInt)), (Lines{"[7,8]", "[]"}));
  }
  const Type structs = Type::Array(Type::Struct({{"x", kInt}}));
  const Lines expected = {R"([{"x":7},{"x":8}])", "[]"};
  for (const SchemaNode& layout :
       {Group(kRepeated, "c", {x}), ListOf(Group(kRepeated, "array", {x})),
        ListOf(Group(kRepeated, "c_tuple", {x})),
        ListOf(Group(kRepeated, "bag", {Group(kRequired, "array_element", {x})}))}) {
    EXPECT_EQ(ReadAs(Encode({layout}, {leaf}), structs), expected);
  }
  const SchemaNode two_fields = ListOf(Group(kRepeated, "element", {Int32(kRequired, "w"), x}));
  EXPECT_EQ(ReadAs(Encode({two_fields}, {leaf, leaf}), structs), expected);

  const Levels nested_definitions = {2, 2, 1};
  const Levels nested_repetitions = {0, 2, 1};
  const SchemaNode nested =
      ListOf(Group(kRepeated, "array", {Int32(kRepeated, "array")}, Annotation::kList));
  EXPECT_EQ(ReadAs(Encode({nested}, {{nested_definitions, nested_repetitions, values.data()}}),
                   Type::Array(Type::Array(kInt))),
            Lines{"[[7,8],[]]"});
}

TEST_F(ParquetTest, ReadsOldMapLayouts) {
  const Levels keys = {3, 3, 1, 0};
  const Levels values = {3, 2, 1, 0};
  const Levels repetitions = {0, 1, 0, 0};
  const std::array<std::int32_t, 2> numbers = {7, 8};
  const std::string path =
      Encode({Group(kOptional, "c",
                    {Group(kRepeated, "map", {Int32(kOptional, "k"), Int32(kOptional, "v")})},
                    Annotation::kMap)},
             {{keys, repetitions, numbers.data()}, {values, repetitions, numbers.data()}});
  const Lines expected = {"{7:7,8:null}", "{}", "NULL"};
  EXPECT_EQ(ReadAs(path, Type::Map(kInt, kInt)), expected);
  for (const int element : {1, 2}) {
    const std::string marked = Edit(path, [&](Footer& footer) {
      footer.schema[element].__isset.logicalType = false;
      footer.schema[element].__set_converted_type(thrift::ConvertedType::MAP_KEY_VALUE);
    });
    EXPECT_EQ(ReadAs(marked, Type::Map(kInt, kBigInt)), expected);
  }
}

TEST_F(ParquetTest, MatchesNamesCaseBlindAtEveryLevelOrElsePositions) {
  const std::string path = Write(
      ParquetDriver(), Schema({{"ID", kInt}, {"S", Type::Struct({{"A", kInt}, {"B", kString}})}}),
      {{Int(1), List(Int(2), Text("x"))}, {Int(3), Value()}});
  const Type reordered = Type::Struct({{"b", kString}, {"new", Type::Array(kInt)}, {"a", kBigInt}});
  EXPECT_EQ(ReadFile(path, Schema({{"s", reordered}, {"gone", reordered}, {"id", kInt}})),
            (Lines{"{\"b\":\"x\",\"new\":null,\"a\":2}\tNULL\t1", "NULL\tNULL\t3"}));
  EXPECT_EQ(ReadFile(path, Schema({{"s", Type::Struct({{"z", kInt}})}})),
            (Lines{R"({"z":null})", "NULL"}));
  EXPECT_EQ(ReadFile(path, Schema({{"p", kInt}, {"q", Type::Struct({{"z", kInt}})}, {"r", kInt}},
                                  {{"parquet.column.index.access", "true"}})),
            (Lines{"1\t{\"z\":2}\tNULL", "3\tNULL\tNULL"}));
  EXPECT_EQ(ReadFile(path, Schema({})).size(), 2U);
}

TEST_F(ParquetTest, StringsNeedNeitherBeUtf8NorBeMarked) {
  EXPECT_EQ(ReadAs(WriteColumn(kString, {Text("a\xFF")}), kString), Lines{"a\xFF"});
  const std::string unmarked = WriteColumn(kBinary, {Text("éa  ")});
  EXPECT_EQ(ReadAs(unmarked, kString), Lines{"éa  "});
  EXPECT_EQ(ReadAs(unmarked, Type::Varchar(1)), Lines{"é"});
  EXPECT_EQ(ReadAs(unmarked, Type::Char(3)), Lines{"éa "});
}

TEST_F(ParquetTest, ReadsEveryDecimalEncodingAndRescales) {
  const auto as_decimal = [&](const Type& type, const std::vector<Value>& values) {
    return Edit(WriteColumn(type, values), [](Footer& footer) {
      footer.schema[1].__set_converted_type(thrift::ConvertedType::DECIMAL);
      footer.schema[1].__set_precision(5);
      footer.schema[1].__set_scale(2);
    });
  };
  const std::vector<Value> numbers = {Int(12345), Int(-1), Value()};
  for (const std::string& path :
       {as_decimal(kInt, numbers), as_decimal(kBigInt, numbers),
        as_decimal(kBinary, {Text("\x30\x39"), Text("\xFF"), Value()}),
        WriteColumn(Type::Decimal(5, 2), numbers), WriteColumn(Type::Decimal(38, 2), numbers)}) {
    EXPECT_EQ(ReadAs(path, Type::Decimal(5, 2)), (Lines{"123.45", "-0.01", "NULL"}));
    EXPECT_EQ(ReadAs(path, Type::Decimal(30, 3)), (Lines{"123.450", "-0.010", "NULL"}));
    EXPECT_EQ(ReadAs(path, Type::Decimal(4, 1)), (Lines{"123.5", "0.0", "NULL"}));
    EXPECT_EQ(ReadAs(path, Type::Decimal(4, 2)), (Lines{"NULL", "-0.01", "NULL"}));
  }
}

TEST_F(ParquetTest, ConvertsChangedTypes) {
  const std::string path = WriteColumn(kInt, {Int(-1), Int(300)});
  EXPECT_EQ(ReadAs(path, kDouble), (Lines{"-1.0", "300.0"}));
  EXPECT_EQ(ReadAs(path, kString), (Lines{"-1", "300"}));
  EXPECT_EQ(ReadAs(path, kTinyInt), (Lines{"-1", "NULL"}));
  const auto annotated = [&](const std::string& file, thrift::ConvertedType::type annotation) {
    return Edit(file, [&](Footer& footer) { footer.schema[1].__set_converted_type(annotation); });
  };
  EXPECT_EQ(ReadAs(annotated(path, thrift::ConvertedType::UINT_32), kBigInt),
            (Lines{"4294967295", "300"}));
  EXPECT_EQ(ReadAs(annotated(path, thrift::ConvertedType::UINT_16), kInt), (Lines{"NULL", "300"}));
  EXPECT_EQ(ReadAs(annotated(path, thrift::ConvertedType::UINT_32), kInt), (Lines{"NULL", "300"}));
  EXPECT_EQ(
      ReadAs(annotated(WriteColumn(kBigInt, {Int(-1)}), thrift::ConvertedType::UINT_64), kString),
      Lines{"18446744073709551615"});
  EXPECT_TRUE(Fails(ErrorCode::kColumnMismatch, path + " has int where column c of t has array",
                    [&] { ReadAs(path, Type::Array(kInt)); }));
}

TEST_F(ParquetTest, ConvertsListsLongerThanABatch) {
  std::vector<Value> items;
  std::string expected;
  for (int i = 0; i < 5000; ++i) {
    items.push_back(i % 7 == 0 ? Value() : List(Int(1'000'000'000'000'000 + i)));
    expected += i == 0 ? "[" : ",";
    expected += i % 7 == 0
                    ? "null"
                    : R"({"new":null,"x":")" + std::to_string(1'000'000'000'000'000 + i) + "\"}";
  }
  const std::string path =
      WriteColumn(Type::Array(Type::Struct({{"x", kBigInt}})), {Value::List(items), List()});
  EXPECT_TRUE(ReadAs(path, Type::Array(Type::Struct({{"new", kInt}, {"x", kString}}))) ==
              (Lines{expected + "]", "[]"}));
}

TEST_F(ParquetTest, Int96IsNanosecondsThenAHybridJulianDay) {
  // Julian day 2451545 is 2000-01-01, and 2299160 the last day of the Julian calendar.
  const std::array<parquet::Int96, 3> values = {
      {{1, 2'451'545}, {0, 2'299'160}, {0, 2'000'000'000}}};
  const Levels levels = {1, 1, 1};
  const std::string path =
      Encode({{"c", kOptional, Storage::kInt96}}, {{levels, {}, values.data()}});
  EXPECT_EQ(ReadAs(Restamp(path, kJava, {}), kTimestamp),
            (Lines{"2000-01-01 00:00:00.000000001", "1582-10-04 00:00:00", "NULL"}));
  EXPECT_EQ(ReadAs(Restamp(path, kJava, {{"org.apache.spark.version", "3.5.0"}}), kTimestamp)[1],
            "1582-10-14 00:00:00");
}

TEST_F(ParquetTest, Int96ShiftsToTheZoneOfAJavaWriter) {
  const std::string path =
      WriteColumn(kTimestamp, {Time("1990-07-01 08:00:00"), Time("1880-01-01 08:00:00")});
  const auto read = [&](const std::string& writer, const Properties& keys,
                        const char* skip = "true") {
    return ReadAs(
        Restamp(path, writer, keys), kTimestamp,
        {{"hive.local.time.zone", "Asia/Tokyo"}, {"hive.parquet.timestamp.skip.conversion", skip}});
  };
  // Los Angeles kept local mean time, 7:52:58 behind, until 1883. Java's old rules lack that.
  EXPECT_EQ(read(kJava, {{"writer.time.zone", "US/Pacific"}}),
            (Lines{"1990-07-01 01:00:00", "1880-01-01 00:07:02"}));
  EXPECT_EQ(
      read(kJava, {{"writer.time.zone", "US/Pacific"}, {"writer.zone.conversion.legacy", "true"}}),
      (Lines{"1990-07-01 01:00:00", "1880-01-01 00:00:00"}));
  EXPECT_EQ(read(kJava, {}), (Lines{"1990-07-01 17:00:00", "1880-01-01 17:00:00"}));
  // Tokyo's local mean time was 9:18:59 ahead.
  EXPECT_EQ(ReadAs(Restamp(path, kJava, {}), kTimestamp,
                   {{"hive.local.time.zone", "Asia/Tokyo"},
                    {"hive.parquet.timestamp.legacy.conversion.enabled", "false"}})[1],
            "1880-01-01 17:18:59");
  EXPECT_EQ(read("impala version 2.1", {})[0], "1990-07-01 08:00:00");
  EXPECT_EQ(read("impala version 2.1", {}, "false")[0], "1990-07-01 17:00:00");
  EXPECT_TRUE(Fails(ErrorCode::kUnsupported, "Mars/Olympus",
                    [&] { read(kJava, {{"writer.time.zone", "Mars/Olympus"}}); }));
}

TEST_F(ParquetTest, Int64TimestampsShiftOnlyIfTheyAreInstants) {
  const std::string path = WriteColumn(kBigInt, {Int(-1)});
  const Properties tokyo = {{"hive.local.time.zone", "Asia/Tokyo"}};
  const std::string millis = Edit(path, [](Footer& footer) {
    footer.schema[1].__set_converted_type(thrift::ConvertedType::TIMESTAMP_MILLIS);
  });
  EXPECT_EQ(ReadAs(millis, kTimestamp, tokyo), Lines{"1970-01-01 08:59:59.999"});
  EXPECT_EQ(ReadAs(millis, kBigInt, tokyo), Lines{"-1"});
  const std::string nanos = Edit(path, [](Footer& footer) {
    thrift::TimestampType timestamp;
    timestamp.isAdjustedToUTC = false;
    timestamp.unit.__set_NANOS({});
    footer.schema[1].logicalType.__set_TIMESTAMP(timestamp);
    footer.schema[1].__isset.logicalType = true;
  });
  EXPECT_EQ(ReadAs(nanos, kTimestamp, tokyo), Lines{"1969-12-31 23:59:59.999999999"});
}

TEST_F(ParquetTest, TheWriterDecidesTheCalendarOfDates) {
  const std::string path = WriteColumn(kDate, {Int(-141'428)});
  const auto read = [&](const std::string& writer, const Properties& keys) {
    return ReadAs(Restamp(path, writer, keys), kDate)[0];
  };
  const std::string hybrid = "1582-10-04";
  const std::string proleptic = "1582-10-14";
  EXPECT_EQ(read(kJava, {}), hybrid);
  EXPECT_EQ(read(kJava, {{"writer.time.zone", "UTC"}, {"writer.date.proleptic", "false"}}), hybrid);
  EXPECT_EQ(read(kJava, {{"writer.date.proleptic", "true"}}), proleptic);
  EXPECT_EQ(read(kJava, {{"writer.time.zone", "UTC"}}), proleptic);
  EXPECT_EQ(read(kJava, {{"org.apache.spark.version", "2.4.8"}}), hybrid);
  EXPECT_EQ(read(kJava, {{"org.apache.spark.version", "3.5.0"}}), proleptic);
  EXPECT_EQ(read("parquet-cpp-arrow version 25.0.0", {}), proleptic);
}

class ParquetSkipping : public ParquetTest {
 protected:
  bool Skips(const std::string& path, const Type& type, const Predicate& predicate) {
    ReadOptions options = OptionsFor(Schema({{"c", type}, {"missing", kInt}}));
    options.predicate = predicate;
    return Read(ParquetDriver(), path, options).empty();
  }
  static Predicate Is(Op op, Value value) { return {.op = op, .values = {std::move(value)}}; }
};

TEST_F(ParquetSkipping, ByBoundsAndNulls) {
  const std::string path = WriteColumn(kInt, {Int(10), Int(20)});
  const auto skips = [&](const Predicate& predicate) { return Skips(path, kBigInt, predicate); };
  for (const auto& [op, skipped, kept] : {std::tuple(Op::kIn, 9, 10),
                                          {Op::kIn, 21, 20},
                                          {Op::kLess, 10, 11},
                                          {Op::kLessOrEqual, 9, 10},
                                          {Op::kGreater, 20, 19},
                                          {Op::kGreaterOrEqual, 21, 20}}) {
    EXPECT_TRUE(skips(Is(op, Int(skipped))));
    EXPECT_FALSE(skips(Is(op, Int(kept))));
  }
  const std::vector<Predicate> mixed = {Is(Op::kIn, Int(9)), Is(Op::kIn, Int(10))};
  EXPECT_TRUE(skips({.op = Op::kAnd, .children = mixed}));
  EXPECT_FALSE(skips({.op = Op::kOr, .children = mixed}));
  EXPECT_TRUE(skips({.op = Op::kIsNull}));
  EXPECT_FALSE(skips({.op = Op::kIsNotNull}));
  EXPECT_FALSE(skips({.op = Op::kIsNull, .column = 1}));
  EXPECT_TRUE(skips({.op = Op::kIsNotNull, .column = 1}));
  EXPECT_TRUE(Skips(WriteColumn(kInt, {Value()}), kInt, Is(Op::kLess, Int(1))));
}

TEST_F(ParquetSkipping, NeverLosesNan) {
  // Apache's writer gives the bounds of the other values.
  const double values[] = {1, NAN};
  const std::int16_t defined[] = {1, 1};
  const std::string path = Encode({{.name = "c", .storage = parquet::SchemaNode::Storage::kDouble}},
                                  {{.definition_levels = defined, .values = values}});
  EXPECT_FALSE(Skips(path, kDouble, Is(Op::kGreater, Value::Real(5))));
  EXPECT_FALSE(Skips(path, kDouble, Is(Op::kIn, Value::Real(NAN))));
  EXPECT_TRUE(Skips(path, kDouble, Is(Op::kIn, Value::Real(5))));
}

TEST_F(ParquetSkipping, JudgesValuesAsTheyAreDeclared) {
  const std::string padded = WriteColumn(kString, {Text("ab  ")});
  EXPECT_TRUE(Skips(padded, kString, Is(Op::kIn, Text("ab"))));
  EXPECT_FALSE(Skips(padded, Type::Char(4), Is(Op::kIn, Text("ab"))));
  EXPECT_FALSE(Skips(padded, Type::Varchar(2), Is(Op::kIn, Text("ab"))));
  EXPECT_TRUE(Skips(padded, Type::Varchar(2), Is(Op::kIn, Text("aa"))));

  const std::string numbers = WriteColumn(kInt, {Int(9), Int(300)});
  EXPECT_FALSE(Skips(numbers, kString, Is(Op::kLess, Text("4"))));
  EXPECT_FALSE(Skips(numbers, kTinyInt, {.op = Op::kIsNull}));

  const std::string decimals = WriteColumn(Type::Decimal(5, 2), {Int(-150), Int(155)});
  EXPECT_FALSE(Skips(decimals, Type::Decimal(6, 3), Is(Op::kIn, Int(-1500))));
  EXPECT_TRUE(Skips(decimals, Type::Decimal(6, 3), Is(Op::kIn, Int(-1501))));
  EXPECT_FALSE(Skips(decimals, Type::Decimal(5, 1), Is(Op::kIn, Int(16))));

  const std::string hybrid = Restamp(WriteColumn(kDate, {Int(-141'428)}), kJava, {});
  EXPECT_FALSE(Skips(hybrid, kDate, Is(Op::kIn, Int(-141'438))));
  EXPECT_FALSE(Skips(WriteColumn(kTimestamp, {Int(5)}), kTimestamp, Is(Op::kIn, Int(5))));
}

TEST_F(ParquetSkipping, DistrustsOldStringStatistics) {
  const std::string path = WriteColumn(kString, {Text("a"), Text("é")});
  EXPECT_TRUE(Skips(path, kString, Is(Op::kLess, Text("a"))));
  // Compared as signed bytes, "aé" comes before "aa".
  const std::string old =
      Edit(WriteColumn(kString, {Text("aé"), Text("b"), Text("aa")}), [](Footer& footer) {
        thrift::Statistics statistics;
        statistics.__set_min("aé");
        statistics.__set_max("b");
        footer.row_groups[0].columns[0].meta_data.__set_statistics(statistics);
      });
  EXPECT_FALSE(Skips(old, kString, Is(Op::kIn, Text("aa"))));
}

TEST_F(ParquetTest, DamageNamesTheFile) {
  const std::string good = WriteColumn(kString, {Text(std::string(100, 'x')), Text("y")});
  const std::string content = Content(good);
  const auto chunk = [](Footer& footer) -> thrift::ColumnMetaData& {
    return footer.row_groups[0].columns[0].meta_data;
  };
  std::string blank_page = content;
  blank_page.replace(4, 30, 30, '\xFF');
  for (const std::string& path :
       {Put("PAR1"), Put("some text, long enough\n"), Put(content.substr(0, content.size() - 1)),
        Put(content.substr(content.size() / 2)), Put(blank_page),
        Edit(good, [](Footer& footer) { footer.schema.pop_back(); }),
        Edit(good, [](Footer& footer) { footer.row_groups.clear(); }),
        Edit(good, [](Footer& footer) { footer.row_groups[0].num_rows = 3; }),
        Edit(good, [&](Footer& footer) { chunk(footer).__set_dictionary_page_offset(1 << 20); }),
        Edit(good,
             [&](Footer& footer) { chunk(footer).codec = thrift::CompressionCodec::ZSTD; })}) {
    EXPECT_TRUE(Fails(ErrorCode::kCorruptFile, path, [&] { ReadAs(path, kString); }));
  }
  const std::string lzo =
      Edit(good, [&](Footer& footer) { chunk(footer).codec = thrift::CompressionCodec::LZO; });
  EXPECT_TRUE(Fails(ErrorCode::kCorruptFile, lzo, [&] { ReadAs(lzo, kString); }));
  EXPECT_TRUE(Fails(ErrorCode::kUnsupported, "encryption", [&] { ReadAs(Put("PARE"), kString); }));
  EXPECT_NO_THROW(ParquetDriver().CheckFile(*fs_->Open(good)));
  EXPECT_TRUE(Fails(ErrorCode::kCorruptFile, "not a Parquet file",
                    [&] { ParquetDriver().CheckFile(*fs_->Open(Put("1,2\n"))); }));
}

}  // namespace
}  // namespace skep
