#include <cmath>
#include <thread>

#include "base/strings.h"
#include "format/parquet/file_layout.h"
#include "parquet_fixture.h"
#include "types/decimal.h"

namespace skep {
namespace {

using enum TypeKind;

TEST_F(ParquetTest, EveryTypeSurvives) {
  const Type pair = Type::Struct({{"a", kInt}, {"b", Type::Array(kTimestamp)}});
  const std::vector<std::pair<Type, std::vector<Value>>> columns = {
      {kBoolean, {Value::Boolean(true), Value::Boolean(false)}},
      {kTinyInt, {Int(-128), Int(127)}},
      {kSmallInt, {Int(-32768)}},
      {kInt, {Int(1), Int(-2147483648LL)}},
      {kBigInt, {Int(1LL << 62)}},
      {kFloat, {Value::Real(1.5), Value::Real(-INFINITY)}},
      {kDouble, {Value::Real(NAN), Value::Real(0.1)}},
      {Type::Decimal(2, 1), {Int(-99), Int(99)}},
      {Type::Decimal(18, 0), {Int(1 - PowerOfTen(18))}},
      {Type::Decimal(38, 10), {Int(PowerOfTen(38) - 1), Int(-1)}},
      {kString, {Text(""), Text("more than twelve bytes \xFF")}},
      {Type::Varchar(3), {Text("ab ")}},
      {Type::Char(3), {Text("a")}},
      {kBinary, {Text(std::string(3, '\0'))}},
      {kDate, {Int(-719'162), Int(-141'430), Int(2'932'896)}},
      {kTimestamp,
       {Time("0001-01-01 00:00:00"), Time("1582-10-04 23:59:59.999999999"), Int(-1),
        Time("9999-12-31 23:59:59.999999999")}},
      {Type::Array(Type::Array(kInt)), {List(), List(List(), Value(), List(Int(1), Value()))}},
      {Type::Map(kString, pair),
       {List(), List(List(Text("k"), List(Int(1), List(Int(5)))), List(Text("m"), Value()))}},
      {pair, {List(Value(), Value()), List(Int(1), List())}},
  };
  FileSchema schema = Schema({});
  schema.settings.Set("hive.local.time.zone", "Asia/Tokyo");
  schema.settings.Set("hive.parquet.timestamp.skip.conversion", "false");
  std::vector<Row> rows(kBatchRows + 100);
  Lines expected(rows.size());
  for (const auto& [type, values] : columns) {
    for (std::size_t row = 0; row < rows.size(); ++row) {
      const std::size_t index = row % (values.size() + 1);
      rows[row].push_back(index < values.size() ? values[index] : Value());
      expected[row] += (schema.columns.empty() ? "" : "\t") + DisplayText(rows[row].back(), type);
    }
    schema.columns.push_back({"c" + std::to_string(schema.columns.size()), type});
  }
  const Lines lines = ReadFile(Write(ParquetDriver(), schema, rows), schema);
  ASSERT_EQ(lines.size(), expected.size());
  for (std::size_t row = 0; row < lines.size(); ++row) {
    ASSERT_EQ(lines[row], expected[row]);
  }
  EXPECT_EQ(warnings_.Take(), Lines{});
  EXPECT_EQ(ReadFile(Write(ParquetDriver(), schema, {}), schema), Lines{});
}

TEST_F(ParquetTest, WritesHivesLayout) {
  const Footer footer = FooterOf(Write(
      ParquetDriver(),
      Schema({{"a", Type::Array(kTimestamp)}, {"m", Type::Map(kString, Type::Decimal(5, 2))}}),
      {Row(2)}));
  Lines names;
  for (const thrift::SchemaElement& element : footer.schema) {
    names.push_back(element.name);
  }
  EXPECT_EQ(Join(names, " "), "hive_schema a bag array_element m key_value key value");
  EXPECT_EQ(footer.schema[1].converted_type, thrift::ConvertedType::LIST);
  EXPECT_EQ(footer.schema[3].type, thrift::Type::INT96);
  EXPECT_EQ(footer.schema[4].converted_type, thrift::ConvertedType::MAP);
  EXPECT_EQ(footer.schema[6].repetition_type, thrift::FieldRepetitionType::REQUIRED);
  EXPECT_EQ(footer.schema[6].converted_type, thrift::ConvertedType::UTF8);
  EXPECT_EQ(footer.schema[7].type, thrift::Type::FIXED_LEN_BYTE_ARRAY);
  EXPECT_EQ(footer.schema[7].type_length, 3);
  EXPECT_EQ(parquet::FindMetadata(footer, "writer.time.zone"), "UTC");
  EXPECT_EQ(parquet::FindMetadata(footer, "writer.date.proleptic"), "true");
  EXPECT_FALSE(parquet::FindMetadata(footer, "org.apache.spark.version"));
  for (const auto& [precision, size] :
       {std::pair(2, 1), {3, 2}, {9, 4}, {10, 5}, {18, 8}, {38, 16}}) {
    EXPECT_EQ(parquet::DecimalSize(precision), size);
  }
}

TEST_F(ParquetTest, ExplainsOldTimesToSparkAndReportsThoseThatMove) {
  const std::string path = WriteColumn(kTimestamp, {Time("1582-10-10 01:02:03")});
  EXPECT_TRUE(parquet::FindMetadata(FooterOf(path), "org.apache.spark.legacyINT96"));
  EXPECT_TRUE(Mentions(warnings_.Take().at(0), "ten days later"));
  EXPECT_EQ(ReadAs(path, kTimestamp), Lines{"1582-10-20 01:02:03"});
}

TEST_F(ParquetTest, CompressionComesFromTheTableThenTheSession) {
  FileSchema schema = Schema({{"c", kInt}});
  const auto codec = [&] {
    const std::string path = Write(ParquetDriver(), schema, {{Int(1)}});
    EXPECT_EQ(ReadFile(path, schema), Lines{"1"});
    return FooterOf(path).row_groups[0].columns[0].meta_data.codec;
  };
  EXPECT_EQ(codec(), thrift::CompressionCodec::SNAPPY);
  schema.settings.Set("parquet.compression", "gzip");
  EXPECT_EQ(codec(), thrift::CompressionCodec::GZIP);
  schema.properties["parquet.compression"] = "ZSTD";
  EXPECT_EQ(codec(), thrift::CompressionCodec::ZSTD);
  schema.properties["parquet.compression"] = "UNCOMPRESSED";
  EXPECT_EQ(codec(), thrift::CompressionCodec::UNCOMPRESSED);
  schema.properties["parquet.compression"] = "LZO";
  EXPECT_TRUE(
      Fails(ErrorCode::kUnsupported, "LZO", [&] { ParquetDriver().CheckWritable(schema); }));
}

TEST_F(ParquetTest, RefusesWhatItCannotHold) {
  EXPECT_TRUE(Fails(ErrorCode::kUnsupported, "UNIONTYPE", [&] {
    ParquetDriver().CheckWritable(Schema({{"c", Type::Array(Type::Union({kInt}))}}));
  }));
  EXPECT_TRUE(Fails(ErrorCode::kInvalid, "NULL key",
                    [&] { WriteColumn(Type::Map(kInt, kInt), {List(List(Value(), Int(1)))}); }));
}

TEST_F(ParquetTest, RowGroupsAreBoundedAndRangesReadEachOnce) {
  const FileSchema schema = Schema({{"c", Type::Array(kInt)}}, {{"parquet.block.size", "4096"}});
  std::vector<Row> rows;
  Lines expected;
  for (int i = 0; i < 9000; ++i) {
    rows.push_back({List(Int(i), Int(0))});
    expected.push_back("[" + std::to_string(i) + ",0]");
  }
  const std::string path = Write(ParquetDriver(), schema, rows);
  EXPECT_EQ(FooterOf(path).row_groups.size(), 5U);
  for (const std::int64_t range_size : {0, 1000, 30'000}) {
    EXPECT_TRUE(ReadFile(path, schema, range_size) == expected);
  }
}

// Fills two equal columns with `value`.
void WriteBatch(FileWriter& writer, std::int64_t value) {
  ColumnBuffer column(kBigInt, kBatchRows);
  for (std::size_t row = 0; row < kBatchRows; ++row) {
    column.Set(row, value);
  }
  writer.Write({kBatchRows, {column.View(), column.View()}});
}

TEST_F(ParquetTest, ThreadsKeepColumnsAligned) {
  constexpr int kThreads = 4;
  constexpr int kBatches = 10;
  const FileSchema schema =
      Schema({{"a", kBigInt}, {"b", kBigInt}}, {{"parquet.block.size", "20000"}});
  const std::string path = NewPath();
  const auto writer = ParquetDriver().Create(fs_->Create(path), schema);
  std::vector<std::jthread> threads;
  threads.reserve(kThreads);
  for (int thread = 0; thread < kThreads; ++thread) {
    threads.emplace_back([&writer, thread] {
      for (int i = 0; i < kBatches; ++i) {
        WriteBatch(*writer, thread * kBatches + i);
      }
    });
  }
  threads.clear();
  const std::int64_t size = writer->Close();
  EXPECT_EQ(size, fs_->Stat(path)->size);
  const Lines lines = ReadFile(path, schema);
  for (int value = 0; value < kThreads * kBatches; ++value) {
    const std::string text = std::to_string(value);
    EXPECT_EQ(std::ranges::count(lines, Join({text, text}, "\t")), kBatchRows);
  }
}

class SmallDisk final : public OutputFile {
 public:
  explicit SmallDisk(int& appends_left) : appends_left_(appends_left) {}

  const std::string& path() const override { return path_; }
  std::int64_t size() const override { return 0; }
  void Append(std::string_view /*bytes*/) override {
    if (appends_left_-- <= 0) {
      throw Error(ErrorCode::kLimitExceeded, "the disk is full");
    }
  }
  void Close() override {}

 private:
  std::string path_ = "/small";
  int& appends_left_;
};

TEST_F(ParquetTest, TheFilesErrorsPassIntactAndEndAllWriting) {
  const FileSchema schema = Schema({{"a", kBigInt}, {"b", kBigInt}}, {{"parquet.block.size", "1"}});
  int appends_left = 0;
  const auto write = [&](int appends, bool close) {
    appends_left = appends;
    const auto writer = ParquetDriver().Create(std::make_unique<SmallDisk>(appends_left), schema);
    WriteBatch(*writer, 1);
    WriteBatch(*writer, 2);
    const int before_close = appends_left;
    if (close) {
      writer->Close();
    }
    return before_close;
  };
  constexpr int kPlenty = 10'000;
  const int before_close = write(kPlenty, false);
  EXPECT_EQ(appends_left, before_close);
  write(kPlenty, true);
  const int needed = kPlenty - appends_left;
  for (int appends = 0; appends < needed; ++appends) {
    EXPECT_TRUE(
        Fails(ErrorCode::kLimitExceeded, "the disk is full", [&] { write(appends, true); }));
    EXPECT_EQ(appends_left, -1);
  }
}

}  // namespace
}  // namespace skep
