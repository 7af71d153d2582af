#include <random>

#include <fmt/format.h>

#include "base/strings.h"
#include "format/text/line_blocks.h"
#include "format/text/plain_values.h"
#include "text_fixture.h"
#include "types/datetime.h"
#include "types/decimal.h"

namespace skep {
namespace {

using enum TypeKind;

class TextValues : public TextTest {
 protected:
  // Each case is a field and what it reads as.
  void Expect(const Type& type, const std::vector<std::pair<std::string, std::string>>& cases,
              const Settings& settings = {}) {
    std::string content;
    Lines expected;
    for (const auto& [field, value] : cases) {
      content += field + "\n";
      expected.push_back(value);
    }
    FileSchema schema = Schema({type});
    schema.settings = settings;
    EXPECT_EQ(Parse(content, schema), expected) << type.ToString();
  }
};

TEST_F(TextValues, Integers) {
  Expect(kInt, {{"+1", "1"},
                {"007", "7"},
                {"1.9", "1"},
                {"-1.9", "-1"},
                {".5", "0"},
                {"889920.0000", "889920"},
                {"-2147483648", "-2147483648"},
                {"2147483648", "NULL"},
                {"1e2", "NULL"},
                {"0x10", "NULL"},
                {" 1", "NULL"},
                {"1 ", "NULL"},
                {"1.2x", "NULL"},
                {"-", "NULL"},
                {"", "NULL"},
                {"\\N", "NULL"}});
  Expect(kTinyInt, {{"-128", "-128"}, {"127", "127"}, {"128", "NULL"}, {"-129", "NULL"}});
  Expect(kSmallInt, {{"32767", "32767"}, {"32768", "NULL"}});
  Expect(kBigInt, {{"1234567890123456", "1234567890123456"},
                   {"9223372036854775807", "9223372036854775807"},
                   {"9223372036854775808", "NULL"}});
}

TEST_F(TextValues, Fractions) {
  Expect(kDouble, {{"0.1", "0.1"},
                   {"-0", "-0.0"},
                   {" 1e2 ", "100.0"},
                   {"NaN", "NaN"},
                   {"Infinity", "Infinity"},
                   {"1d", "1.0"},
                   {"0x1p3", "8.0"},
                   {"inf", "NULL"}});
  Expect(kFloat, {{"1.1", "1.1"}, {"16777217", "1.6777216E7"}});
  Expect(Type::Decimal(5, 2), {{"1.005", "1.01"},
                               {"-1.5", "-1.50"},
                               {"1e1", "10.00"},
                               {"0001.5", "1.50"},
                               {"999.995", "NULL"},
                               {"1000", "NULL"},
                               {" 1", "NULL"}});
  Expect(Type::Decimal(38, 20), {{"-12.5", "-12.50000000000000000000"}});
}

TEST_F(TextValues, Booleans) {
  Expect(kBoolean, {{"TRUE", "true"}, {"fAlse", "false"}, {"t", "NULL"}, {"truer", "NULL"}});
  Settings extended;
  extended.Set("hive.lazysimple.extended_boolean_literal", "true");
  Expect(kBoolean, {{"T", "true"}, {"1", "true"}, {"f", "false"}, {"0", "false"}, {"y", "NULL"}},
         extended);
}

TEST_F(TextValues, Times) {
  Expect(kDate, {{"2020-01-02", "2020-01-02"},
                 {"2020-1-2", "2020-01-02"},
                 {"2020-01-02 03:04:05", "2020-01-02"},
                 {"2020-02-30", "2020-03-01"},
                 {"01/02/2020", "NULL"}});
  Expect(kTimestamp, {{"0001-01-01 00:00:00", "0001-01-01 00:00:00"},
                      {"9999-12-31 23:59:59.999999999", "9999-12-31 23:59:59.999999999"},
                      {"2020-01-02T03:04:05.5", "2020-01-02 03:04:05.5"},
                      {"2020-01-02", "NULL"},
                      {"2020-01-02 03:04", "NULL"},
                      {"2020-01-02 03:04:05Z", "NULL"}});
}

TEST_F(TextValues, Strings) {
  Expect(kString, {{"", ""},
                   {"\\N", "NULL"},
                   {"\\Nx", "\\Nx"},
                   {"\"a\"", "\"a\""},
                   {"twelve bytes", "twelve bytes"},
                   {"more than twelve \xFF", "more than twelve \xFF"}});
  Expect(Type::Varchar(2), {{"éèe", "éè"}});
  Expect(Type::Char(3), {{"a", "a  "}, {"abcd", "abc"}});
  Expect(kBinary, {{"aGk=", "hi"}, {"not base64!", "not base64!"}});
}

// The quick readers may decline any text, but what they take must agree with the full parsers.
TEST(PlainValues, AgreeWithTheFullParsers) {
  std::seed_seq seed = {1};
  std::mt19937 random(seed);
  const Lines shapes = {"9",
                        "-99999999",
                        "999999999.99",
                        "99.9999",
                        "-9999999.99999999",
                        "9999999999999999",
                        "9999-09-19",
                        "9999-09-29 19:39:59.999999999"};
  int taken = 0;
  for (int round = 0; round < 50'000; ++round) {
    std::string padded = shapes[random() % shapes.size()];
    for (char& byte : padded) {
      byte = random() % 40 == 0 ? "-.:/ e+0\xFF"[random() % 9]
             : byte == '9'      ? static_cast<char>('0' + random() % 10)
                                : byte;
    }
    const std::size_t size = padded.size() - random() % std::min<std::size_t>(padded.size(), 11);
    padded.append(text::kBlockPadding, '7');
    const std::string_view field(padded.data(), size);
    const auto check = [&](bool read, const auto& value, const auto& expected) {
      taken += read ? 1 : 0;
      EXPECT_TRUE(!read || expected == value) << field;
    };
    std::int64_t integer = 0;
    double real = 0;
    float single = 0;
    std::int32_t days = 0;
    Int128 wide = 0;
    check(text::ReadPlainInteger(field, integer), integer, ParseHiveInteger(field));
    check(text::ReadPlainReal(field, real), real, ParseDouble(field));
    check(text::ReadPlainReal(field, single), single, ParseFloat(field));
    check(text::ReadPlainDecimal(field, 12, 4, integer), integer, ParseDecimal(field, 12, 4));
    check(text::ReadPlainDecimal(field, 30, 15, wide), wide, ParseDecimal(field, 30, 15));
    check(text::ReadPlainDate(field, days), days, ParseDate(field));
    check(text::ReadPlainTimestamp(field, wide), wide, ParseTimestamp(field, false));
    const StringRef quick = text::PointAt(field);
    const StringRef plain(field);
    EXPECT_EQ(std::memcmp(&quick, &plain, sizeof plain), 0) << field;
  }
  EXPECT_GT(taken, 50'000);
}

TEST_F(TextTest, MissingFieldsAreNullAndExtraOnesDropped) {
  EXPECT_EQ(Parse("1,a,2021-02-03 04:05:06,spare\n2,b\n3,\nx,c,soon",
                  Schema({kInt, kString, kTimestamp})),
            (Lines{"1\ta\t2021-02-03 04:05:06", "2\tb\tNULL", "3\t\tNULL", "NULL\tc\tNULL"}));
  EXPECT_EQ(Parse("\n", Schema({kString, kString})), Lines{"\tNULL"});
}

TEST_F(TextTest, LastColumnAndLastMemberCanTakeTheRest) {
  const Properties rest = {{"serialization.last.column.takes.rest", "true"}};
  const Type pair = Type::Struct({{"a", kInt}, {"b", kString}});
  EXPECT_EQ(Parse("1\2x\2y,b,c\n2\n", Schema({pair, kString}, rest)),
            (Lines{"{\"a\":1,\"b\":\"x\\u0002y\"}\tb,c", "{\"a\":2,\"b\":null}\tNULL"}));
}

TEST_F(TextTest, SeparatorsAreOneByteOrItsCode) {
  FileSchema schema = Schema({kInt, kString});
  const auto split = [&](Properties properties, std::string_view content) {
    schema.properties = std::move(properties);
    return Parse(content, schema).at(0);
  };
  EXPECT_EQ(split({}, "1\1x"), "1\tx");
  EXPECT_EQ(split({{"serialization.format", "1"}}, "1\1x"), "1\tx");
  EXPECT_EQ(split({{"serialization.format", "|"}}, "1|x"), "1\tx");
  EXPECT_EQ(split({{"serialization.format", "|"}, {"field.delim", "9"}}, "1\tx|y"), "1\tx|y");
  EXPECT_EQ(split({{"field.delim", ":;"}}, "1:;x"), "1\t;x");
  EXPECT_EQ(split({{"field.delim", "-2"}}, "1\xFEx"), "1\tx");
  EXPECT_EQ(split({{"field.delim", "þ"}}, "1\xFEx"), "1\tx");
  EXPECT_EQ(split({{"field.delim", "49"}}, "21x"), "2\tx");
  EXPECT_EQ(split({{"field.delim", "\n"}}, "1\nx"), "1\tNULL");
}

TEST_F(TextTest, NullMarkerComesBeforeParsingAndUnescaping) {
  EXPECT_EQ(Parse("-999,-999\n-9990,\\N\n",
                  Schema({kInt, kString}, {{"serialization.null.format", "-999"}})),
            (Lines{"NULL\tNULL", "-9990\t\\N"}));
  EXPECT_EQ(Parse(",a\n", Schema({kString, kString}, {{"serialization.null.format", ""}})),
            Lines{"NULL\ta"});
  EXPECT_EQ(Parse("not available,not availablE\n",
                  Schema({kString, kString}, {{"serialization.null.format", "not available"}})),
            Lines{"NULL\tnot availablE"});
  EXPECT_EQ(Parse("\\N,\\\\N\n", Schema({kString, kString}, {{"escape.delim", "\\"}})),
            Lines{"NULL\t\\N"});
}

TEST_F(TextTest, EscapesHideSeparatorsAtEveryOffset) {
  const FileSchema schema = Schema({kString, kString}, {{"escape.delim", "\\"}});
  std::string content;
  Lines expected;
  for (std::size_t size = 0; size < 140; ++size) {
    const std::string start(size, 'x');
    content += start + "\\,\\\\\\n\\r\\q\\\\,y\\\n";
    expected.push_back(start + ",\\\n\rq\\\ty\\");
  }
  EXPECT_EQ(Parse(content, schema), expected);
}

TEST_F(TextTest, NestedValues) {
  const Properties marks = {{"collection.delim", "|"}, {"mapkey.delim", ":"}};
  const auto parse = [&](const Type& type, std::string_view content) {
    return Parse(content, Schema({type}, marks));
  };
  EXPECT_EQ(parse(Type::Array(kInt), "1|\\N|x|\n\n\\N\n"),
            (Lines{"[1,null,null,null]", "[]", "NULL"}));
  EXPECT_EQ(parse(Type::Map(kInt, kString), "2:a:b|02:c|\\N:d|x:e|1|3:\n\n"),
            (Lines{R"({2:"a:b",1:null,3:""})", "{}"}));
  EXPECT_EQ(parse(Type::Struct({{"a", kInt}, {"b", Type::Array(kInt)}}), "1|2:3|extra\n1\n"),
            (Lines{R"({"a":1,"b":[2,3]})", R"({"a":1,"b":null})"}));
  EXPECT_EQ(parse(Type::Map(kString, Type::Array(kInt)),
                  "k:1\4"
                  "2\n"),
            Lines{R"({"k":[1,2]})"});
  EXPECT_EQ(parse(Type::Union({kInt, kString}), "0|7\n1|a|b\n2|c\n"),
            (Lines{"{0:7}", R"({1:"a|b"})", "NULL"}));
  EXPECT_EQ(Parse("1|2\n", Schema({Type::Array(kInt)}, {{"colelction.delim", "|"}})),
            Lines{"[1,2]"});
}

TEST_F(TextTest, NestingHasALimitThatCanBeRaised) {
  Type type = kInt;
  for (int level = 0; level < 7; ++level) {
    type = Type::Array(type);
  }
  EXPECT_EQ(Parse("1\b2\n", Schema({type})), Lines{"[[[[[[[1,2]]]]]]]"});
  type = Type::Array(type);
  EXPECT_TRUE(Fails(ErrorCode::kInvalid, "8 levels", [&] { Parse("1\n", Schema({type})); }));
  EXPECT_EQ(Parse("1\v2\n", Schema({type}, {{"hive.serialization.extend.nesting.levels", "true"}})),
            Lines{"[[[[[[[[1,2]]]]]]]]"});
}

TEST_F(TextTest, RangesOfAnySizeReadEachLineOnce) {
  const std::string content = "\xEF\xBB\xBFh1\r\nh2\na\r\n\r\nbb\r\rccc\n\n\rlast";
  const Lines all = {"h1", "h2", "a", "", "bb", "", "ccc", "", "", "last"};
  for (const int header : {0, 1, 2, 4, 10}) {
    for (const int footer : {0, 3}) {
      const FileSchema schema =
          Schema({kString}, {{"skip.header.line.count", std::to_string(header)},
                             {"skip.footer.line.count", std::to_string(footer)}});
      const Lines expected(all.begin() + header,
                           std::max(all.begin() + header, all.end() - footer));
      const std::string path = Put(content);
      for (std::int64_t size = 1; size <= std::ssize(content); ++size) {
        EXPECT_EQ(ReadFile(path, schema, size), expected) << header << footer << " by " << size;
      }
    }
  }
}

TEST_F(TextTest, OnlyCompressionAndFootersPreventSplitting) {
  const auto splittable = [&](Properties properties, const std::string& path) {
    return TextDriver()
        .StartScan(OptionsFor(Schema({kInt}, std::move(properties))))
        ->IsSplittable(path);
  };
  EXPECT_TRUE(splittable({{"skip.header.line.count", "1"}}, "/a.csv"));
  EXPECT_FALSE(splittable({{"skip.footer.line.count", "1"}}, "/a.csv"));
  EXPECT_FALSE(splittable({}, "/a.gz"));
}

TEST_F(TextTest, LinesCrossBlocks) {
  // With lines of three bytes, one of these offsets puts a block's end between CR and LF.
  for (const std::size_t shift : {1, 2, 3}) {
    std::string content = std::string(shift, 'x') + "\r\n";
    for (int i = 0; i < 90'000; ++i) {
      content += "y\r\n";
    }
    EXPECT_EQ(Parse(content, Schema({kString})).size(), 90'001U);
  }
  Lines lines;
  for (std::size_t i = 0; i < 3000; ++i) {
    lines.push_back(std::to_string(i) + std::string(i == 1500 ? 700'000 : i % 900, 'x'));
  }
  const std::string path = Put(Join(lines, "\n"));
  EXPECT_TRUE(ReadFile(path, Schema({kString})) == lines);
  EXPECT_TRUE(ReadFile(path, Schema({kString}), 300'001) == lines);
  lines.resize(2900);
  EXPECT_TRUE(ReadFile(path, Schema({kString}, {{"skip.footer.line.count", "100"}})) == lines);
}

TEST_F(TextTest, ProjectsInAnyOrderOrJustCounts) {
  Lines fields;
  for (int i = 0; i < 150; ++i) {
    fields.push_back(std::to_string(i));
  }
  const std::string path = Put(Join(fields, ",") + "\n0,1,2\n");
  ReadOptions options = OptionsFor(Schema(std::vector<Type>(150, kInt)));
  options.projection = {97, 2, 149};
  EXPECT_EQ(Read(TextDriver(), path, options), (Lines{"97\t2\t149", "NULL\t2\tNULL"}));
  options.projection = {};
  EXPECT_EQ(Read(TextDriver(), path, options).size(), 2U);
}

TEST_F(TextTest, StringsOutliveLaterBatchesAndTheReader) {
  std::string content;
  for (int i = 0; i < 40'000; ++i) {
    content += fmt::format("a string of row {0},an element of row {0}\n", i);
  }
  const std::vector<Type> types = {kString, Type::Array(kString)};
  const auto scan = TextDriver().StartScan(OptionsFor(Schema(types)));
  auto reader = scan->Open(fs_->Open(Put(content)), {0, std::ssize(content)});
  duckdb::DataChunk first;
  duckdb::DataChunk later;
  for (duckdb::DataChunk* chunk : {&first, &later}) {
    chunk->Initialize(duckdb::Allocator::DefaultAllocator(),
                      {DuckDbType(types[0]), DuckDbType(types[1])});
  }
  ASSERT_TRUE(reader->Next(first));
  while (reader->Next(later)) {
    later.Reset();
  }
  reader.reset();
  const Batch batch = ViewChunk(first, types);
  EXPECT_EQ(batch.columns[0].GetValue(5).string(), "a string of row 5");
  EXPECT_EQ(batch.columns[1].GetValue(5).items().at(0).string(), "an element of row 5");
}

TEST_F(TextTest, RefusesAnEndlessLine) {
  const std::string path = Put(std::string(text::kMaxLineSize + (1 << 20), 'x'));
  EXPECT_TRUE(Fails(ErrorCode::kLimitExceeded, path, [&] { ReadFile(path, Schema({kString})); }));
}

TEST_F(TextTest, RefusesPropertiesThatItCannotHonour) {
  for (const auto& [key, value] : Properties{{"serialization.encoding", "Klingon"},
                                             {"timestamp.formats", "yyyy-ww"},
                                             {"line.delim", ";"},
                                             {"textinputformat.record.delimiter", "|"}}) {
    const FileSchema schema = Schema({kTimestamp}, {{key, value}});
    EXPECT_TRUE(Fails(ErrorCode::kUnsupported, key, [&] { Parse("\n", schema); }));
    EXPECT_TRUE(Fails(ErrorCode::kUnsupported, key, [&] { TextDriver().CheckWritable(schema); }));
  }
  EXPECT_TRUE(Fails(ErrorCode::kInvalid, "skip.footer.line.count",
                    [&] { Parse("\n", Schema({kInt}, {{"skip.footer.line.count", "101"}})); }));
}

TEST_F(TextTest, CheckFileKnowsOtherFormatsFromTextThatLooksLikeThem) {
  using namespace std::string_view_literals;
  const auto check = [&](std::string_view content) {
    TextDriver().CheckFile(*fs_->Open(Put(content)));
  };
  EXPECT_TRUE(Fails(ErrorCode::kInvalid, "ORC", [&] { check("ORC..\x08\x02\x10\x00\x04"sv); }));
  EXPECT_TRUE(Fails(ErrorCode::kInvalid, "Parquet", [&] { check("PAR1..\2\0\0\0PAR1"sv); }));
  EXPECT_TRUE(Fails(ErrorCode::kInvalid, "SequenceFile", [&] { check("SEQ\6\x22org.apache"); }));
  EXPECT_TRUE(Fails(ErrorCode::kInvalid, "gzip", [&] { check("\x1F\x8B\x08..."); }));
  for (const auto* content : {"ORC", "ORCHID,a flower,ORC\n", "PAR1,golf,PAR1", "SEQ\1x\n"}) {
    EXPECT_NO_THROW(check(content)) << content;
  }
}

class TextWarnings : public TextTest {
 protected:
  std::string WarningFor(std::string_view content, const FileSchema& schema,
                         std::int64_t range_size = 0) {
    path_ = Put(content);
    ReadFile(path_, schema, range_size);
    return Warning();
  }

  std::string path_;
};

TEST_F(TextWarnings, NoneForEmptyMissingOrNullFields) {
  EXPECT_EQ(WarningFor("a,1,2\nb,,\\N\nc\n", Schema({kString, kInt, kDouble})), "");
  EXPECT_EQ(WarningFor("a\n\nb,c\n", Schema({kString})), "");
}

TEST_F(TextWarnings, Headers) {
  const FileSchema schema = Schema({kString, kInt, kInt});
  std::string warning = WarningFor("state,zip,count\nAL,1,2\n", schema);
  EXPECT_TRUE(Mentions(warning, "1 header line read as data, first at " + path_ + " line 1"));
  EXPECT_TRUE(Mentions(warning, "ALTER TABLE t SET TBLPROPERTIES ('skip.header.line.count'='1');"));
  EXPECT_FALSE(Mentions(warning, "became NULL"));

  warning = WarningFor("state,zip,count\nAL,1,2\nstate,zip,count\nVT,3,4\n",
                       Schema({kString, kInt, kInt}, {{"skip.header.line.count", "1"}}));
  EXPECT_TRUE(Mentions(warning, "in the middle of a file, first at " + path_ + " line 3"));
  EXPECT_TRUE(Mentions(warning, "WHERE c1 IS NOT NULL"));

  EXPECT_TRUE(Mentions(WarningFor("\"C0\",C1\nx,y\n", Schema({kString, kString})), "header"));
  EXPECT_FALSE(Mentions(WarningFor("a,b,c\nd,e,f\ng,h,i\n", schema), "header"));
}

TEST_F(TextWarnings, BlankLinesAreCountedAcrossRanges) {
  const std::string warning = WarningFor("1,2\n\n3,4\n\n5,6\n\n", Schema({kInt, kInt}), 5);
  EXPECT_TRUE(Mentions(warning, "3 blank lines, first at " + path_ + " line 2"));
  EXPECT_TRUE(Mentions(warning, "WHERE c1 IS NOT NULL"));
}

TEST_F(TextWarnings, AnotherSeparator) {
  EXPECT_TRUE(Mentions(WarningFor("1\ta\tb\n", Schema({kInt, kString, kString})),
                       "ALTER TABLE t SET SERDEPROPERTIES ('field.delim'='\\t');"));
}

TEST_F(TextWarnings, BadValuesWithTheirCause) {
  const std::string warning = WarningFor("a,1\nb,$2\nc,$3\n", Schema({kString, kInt}));
  EXPECT_TRUE(Mentions(warning, "2 values of column c1 became NULL, first at " + path_ +
                                    " line 2: '$2' is not a valid INT"));
  const auto advice = [&](const Type& type, const std::string& field) {
    return WarningFor(field + "\n", Schema({type}));
  };
  EXPECT_TRUE(Mentions(advice(kInt, "NULL"), "('serialization.null.format'='NULL')"));
  EXPECT_TRUE(Mentions(advice(kInt, "\"1\""), "Quotes"));
  EXPECT_TRUE(Mentions(advice(kInt, " 1"), "Spaces"));
  EXPECT_TRUE(Mentions(advice(kInt, "3000000000"), "ALTER TABLE t CHANGE c0 c0 BIGINT;"));
  EXPECT_TRUE(Mentions(advice(kTimestamp, "2020-01-02"), "CHANGE c0 c0 DATE;"));
  EXPECT_TRUE(Mentions(advice(kDate, "01/02/2020"), "2024-05-06"));
  EXPECT_TRUE(Mentions(advice(kBoolean, "t"), "extended_boolean_literal"));
  EXPECT_TRUE(Mentions(advice(Type::Array(kInt), "1|2"), "'1|2' is not a valid INT"));
}

}  // namespace
}  // namespace skep
