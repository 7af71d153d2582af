#include <algorithm>
#include <thread>

#include "base/strings.h"
#include "text_fixture.h"

namespace skep {
namespace {

using enum TypeKind;
using namespace std::string_view_literals;

Value Text(std::string text) {
  return Value::String(std::move(text));
}

FileSchema Compressed(FileSchema schema, const std::string& codec) {
  schema.settings.Set("hive.exec.compress.output", "true");
  schema.settings.Set("mapred.output.compression.codec", "org.apache.hadoop.io.compress." + codec);
  return schema;
}

TEST_F(TextTest, WritesPrimitivesAsHiveDoes) {
  const FileSchema schema =
      Schema({kBoolean, kTinyInt, kBigInt, kFloat, kDouble, Type::Decimal(5, 2), Type::Char(3),
              kBinary, kDate, kTimestamp});
  const Row row = {Value::Boolean(true),
                   Value::Integer(-1),
                   Value::Integer(1LL << 40),
                   Value::Real(1.5),
                   Value::Real(1e10),
                   Value::Integer(150),
                   Text("a"),
                   Text("hi"),
                   Value::Integer(1),
                   Value::Integer(500'000'000)};
  EXPECT_EQ(Content(Write(TextDriver(), schema, {row, Row(row.size())})),
            "true,-1,1099511627776,1.5,1.0E10,1.50,a  ,aGk=,1970-01-02,1970-01-01 00:00:00.5\n"
            "\\N,\\N,\\N,\\N,\\N,\\N,\\N,\\N,\\N,\\N\n");
  EXPECT_EQ(Warning(), "");
}

TEST_F(TextTest, WritesNestedValuesWithASeparatorForEachLevel) {
  const FileSchema schema =
      Schema({Type::Map(kString, Type::Array(kInt)), Type::Map(kString, kString),
              Type::Struct({{"a", kInt}, {"b", kString}}), Type::Union({kInt, kString})},
             {{"collection.delim", "|"}, {"mapkey.delim", ":"}});
  const auto list = [](const auto&... items) { return Value::List({items...}); };
  const Row row = {
      list(list(Text("k"), list(Value::Integer(1), Value())), list(Text("m"), Value())),
      list(list(Text("url"), Text("a:b"))), list(Value(), Text("x")),
      list(Value::Integer(1), Value(), Text("u"))};
  EXPECT_EQ(Content(Write(TextDriver(), schema, {row})), "k:1\4\\N|m:\\N,url:a:b,\\N|x,1|u\n");
  EXPECT_EQ(Warning(), "");
}

TEST_F(TextTest, EscapedStringsSurvive) {
  const FileSchema schema =
      Schema({kString, kString}, {{"escape.delim", "\\"}, {"serialization.escape.crlf", "true"}});
  const std::string path = Write(TextDriver(), schema, {{Text("a,b\2\r\n"), Text("\\N")}});
  EXPECT_EQ(Content(path), "a\\,b\\\2\\r\\n,\\\\N\n");
  EXPECT_EQ(ReadFile(path, schema), Lines{"a,b\2\r\n\t\\N"});
  EXPECT_EQ(Warning(), "");
}

FileSchema Lossy(FileSchema schema) {
  schema.settings.Set("skep.write.lossy", "true");
  return schema;
}

TEST_F(TextTest, ValuesThatBreakRowsAreWrittenOnlyOnRequest) {
  const FileSchema schema = Schema({kInt, kString});
  EXPECT_THROW(Write(TextDriver(), schema, {{Value(), Text("a,b")}}), Error);
  EXPECT_EQ(Content(Write(TextDriver(), Lossy(schema), {{Value(), Text("a,b")}})), "\\N,a,b\n");
  EXPECT_TRUE(Mentions(Warning(), "column c1 of t hold the separator ','"));
  Write(TextDriver(), Lossy(Schema({kString}, {{"escape.delim", "\\"}})), {{Text("a\nb")}});
  EXPECT_TRUE(Mentions(Warning(), "a line break"));
  Write(TextDriver(), Lossy(Schema({kTimestamp}, {{"field.delim", " "}})), {{Value::Integer(0)}});
  EXPECT_TRUE(Mentions(Warning(), "the separator ' '"));
}

TEST_F(TextTest, RowsAreNeverTakenForHeadersOrFooters) {
  const FileSchema schema =
      Schema({kInt, kInt}, {{"skip.header.line.count", "2"}, {"skip.footer.line.count", "1"}});
  const std::string path = Write(TextDriver(), schema, {{Value::Integer(1), Value::Integer(2)}});
  EXPECT_EQ(Content(path), "c0,c1\n\n1,2\n\n");
  EXPECT_EQ(ReadFile(path, schema), Lines{"1\t2"});
}

TEST_F(TextTest, Latin1) {
  const FileSchema schema = Lossy(Schema({kString}, {{"serialization.encoding", "ISO8859_1"}}));
  const std::string path = Write(TextDriver(), schema, {{Text("Müller €")}});
  EXPECT_EQ(Content(path), "M\xFCller ?\n");
  EXPECT_TRUE(Mentions(Warning(), "ISO-8859-1"));
  EXPECT_EQ(ReadFile(path, schema), Lines{"Müller ?"});
}

TEST_F(TextTest, SettingsChooseTheCodec) {
  FileSchema schema = Schema({kInt});
  EXPECT_EQ(TextDriver().Extension(schema), "");
  schema.settings.Set("hive.exec.compress.output", "true");
  EXPECT_EQ(TextDriver().Extension(schema), ".deflate");
  schema = Compressed(schema, "BZip2Codec");
  EXPECT_EQ(TextDriver().Extension(schema), ".bz2");
  schema.settings.Set("mapreduce.output.fileoutputformat.compress.codec",
                      "org.apache.hadoop.io.compress.LzoCodec");
  EXPECT_TRUE(
      Fails(ErrorCode::kUnsupported, "LzoCodec", [&] { TextDriver().CheckWritable(schema); }));
  for (const std::string extension : {".lzo", ".lzo_deflate"}) {
    EXPECT_TRUE(Fails(ErrorCode::kCorruptFile, extension,
                      [&] { ReadFile(Put("x", extension), Schema({kInt})); }));
  }
}

class TextCodec : public TextTest, public testing::WithParamInterface<std::string> {
 protected:
  const FileSchema schema_ = Compressed(Schema({kString}), GetParam());
  const std::string extension_ = TextDriver().Extension(schema_);
};

INSTANTIATE_TEST_SUITE_P(All, TextCodec,
                         testing::Values("DefaultCodec", "GzipCodec", "BZip2Codec",
                                         "ZStandardCodec"));

TEST_P(TextCodec, ManyPiecesReadBackInOrder) {
  std::vector<Row> rows;
  Lines lines;
  for (int i = 0; i < 7000; ++i) {
    lines.push_back(std::to_string(i) + std::string(250, 'x'));
    rows.push_back({Text(lines.back())});
  }
  const std::string path = Write(TextDriver(), schema_, rows);
  EXPECT_LT(Content(path).size(), 100'000U);
  EXPECT_TRUE(ReadFile(path, schema_, 1000) == lines);
  EXPECT_EQ(ReadFile(Write(TextDriver(), schema_, {}), schema_), Lines{});
}

TEST_P(TextCodec, ReadsConcatenatedFiles) {
  const std::string one = Content(Write(TextDriver(), schema_, {{Text("a")}}));
  const std::string none = Content(Write(TextDriver(), schema_, {}));
  EXPECT_EQ(ReadFile(Put(one + none + one, extension_), schema_), (Lines{"a", "a"}));
}

TEST_P(TextCodec, DamageNamesTheFile) {
  const std::string whole = Content(Write(TextDriver(), schema_, {{Text("some text to damage")}}));
  Lines damaged = {"plain text\n", whole + "junk", whole};
  damaged.back()[whole.size() / 2] ^= 0x10;
  for (std::size_t size = 1; size < whole.size(); ++size) {
    damaged.push_back(whole.substr(0, size));
  }
  for (const std::string& content : damaged) {
    const std::string path = Put(content, extension_);
    EXPECT_TRUE(Fails(ErrorCode::kCorruptFile, path, [&] { ReadFile(path, schema_); }));
  }
}

TEST_F(TextTest, ReadsAGzipMemberBuiltFromTheSpecification) {
  // One stored block that holds "123456789", whose CRC-32 is the standard check value.
  const auto member =
      "\x1F\x8B\x08\0\0\0\0\0\0\x03"
      "\x01\x09\0\xF6\xFF"
      "123456789"
      "\x26\x39\xF4\xCB\x09\0\0\0"sv;
  EXPECT_EQ(ReadFile(Put(member, ".gz"), Schema({kInt})), Lines{"123456789"});
}

TEST_F(TextTest, ThreadsShareAWriter) {
  constexpr std::size_t kThreads = 4;
  constexpr std::size_t kBatches = 5;
  const FileSchema schema = Compressed(Schema({kString}), "DefaultCodec");
  const std::string path = NewPath() + ".deflate";
  const auto writer = TextDriver().Create(fs_->Create(path), schema);
  std::vector<std::jthread> threads;
  threads.reserve(kThreads);
  for (const char letter : "abcd"sv) {
    threads.emplace_back([&writer, letter] {
      ColumnBuffer column(kString, kBatchRows);
      for (std::size_t row = 0; row < kBatchRows; ++row) {
        column.Set(row, std::string(100, letter));
      }
      for (std::size_t i = 0; i < kBatches; ++i) {
        writer->Write({kBatchRows, {column.View()}});
      }
    });
  }
  threads.clear();
  const std::int64_t size = writer->Close();
  EXPECT_EQ(size, fs_->Stat(path)->size);
  const Lines lines = ReadFile(path, schema);
  EXPECT_EQ(lines.size(), kThreads * kBatches * kBatchRows);
  EXPECT_EQ(std::ranges::count(lines, std::string(100, 'c')), kBatches * kBatchRows);
}

}  // namespace
}  // namespace skep
