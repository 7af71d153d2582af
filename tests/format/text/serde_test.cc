// What holds for every SerDe, on rows and damage drawn from a seed.

#include <random>

#include <fmt/format.h>

#include "format/text/text_fixture.h"

namespace skep {
namespace {

using std::string_view_literals::operator""sv;

struct SerdeCase {
  TextSerde serde;
  Properties properties;
};

// Each can hold any string without a line break.
const SerdeCase kSerdeCases[] = {
    {TextSerde::kDelimited, {{"escape.delim", "\\"}}},
    {TextSerde::kMultiDelimit, {{"field.delim", "<>"}}},
    {TextSerde::kCsv, {{"escapeChar", "\\"}}},
    {TextSerde::kJson, {{"serialization.encoding", "GB18030"}}},
    {TextSerde::kOpenXJson, {{"ignore.malformed.json", "true"}}},
    {TextSerde::kContribRegex, {{"input.regex", "(.*)#(.*)"}, {"output.format.string", "%s#%s"}}},
};

class SerdeProperty : public TextTest, public testing::WithParamInterface<std::size_t> {
 protected:
  SerdeProperty() { schema_.serde = kSerdeCases[GetParam()].serde; }

  std::string RandomText() {
    constexpr std::string_view kPieces[] = {
        "a", "long enough to point at", ",", "\"", "\\", " ", "é", "上", "😀", "{", "'"};
    std::string text;
    for (std::size_t count = random_() % 6; count > 0; --count) {
      text += kPieces[random_() % std::size(kPieces)];
    }
    return text;
  }

  std::string WriteRandomRows(std::size_t count, Lines& expected) {
    std::vector<Row> rows(count);
    for (Row& row : rows) {
      row = {Value::String(RandomText()), Value::String(RandomText())};
      expected.push_back(row[0].string() + "\t" + row[1].string());
    }
    return Write(TextDriver(), schema_, rows);
  }

  FileSchema schema_ =
      Schema({TypeKind::kString, TypeKind::kString}, kSerdeCases[GetParam()].properties);
  std::mt19937 random_{20240506};
};

INSTANTIATE_TEST_SUITE_P(All, SerdeProperty,
                         testing::Range<std::size_t>(0, std::size(kSerdeCases)));

TEST_P(SerdeProperty, RowsReadBackInRangesOfAnySize) {
  Lines expected;
  const std::string path = WriteRandomRows(3000, expected);
  EXPECT_EQ(Warning(), "");
  for (const std::int64_t range_size : {0, 997, 20'011}) {
    EXPECT_TRUE(ReadFile(path, schema_, range_size) == expected) << range_size;
  }
  ReadOptions second = OptionsFor(schema_);
  second.projection = {1};
  for (std::string& line : expected) {
    line.erase(0, line.find('\t') + 1);
  }
  EXPECT_TRUE(Read(TextDriver(), path, second) == expected);
}

TEST_P(SerdeProperty, DamageGivesTheSameRowsOrErrorWhateverTheRanges) {
  Lines ignored;
  const std::string whole = Content(WriteRandomRows(6, ignored));
  for (int round = 0; round < 60; ++round) {
    constexpr std::string_view kBytes = "\"\\,\n\r{}[]:<>#\0\xFF\xC3"sv;
    std::string content = whole;
    for (int i = 0; i < 3; ++i) {
      content[random_() % content.size()] = kBytes[random_() % kBytes.size()];
    }
    const std::string path = Put(content);
    const auto outcome = [&](std::int64_t range_size) {
      try {
        return ReadFile(path, schema_, range_size);
      } catch (const Error& error) {
        EXPECT_EQ(error.code(), ErrorCode::kCorruptFile);
        return Lines{error.what()};
      }
    };
    EXPECT_EQ(outcome(0), outcome(17)) << content;
  }
}

TEST_F(TextTest, LinesAreNumberedAcrossRanges) {
  FileSchema schema = Schema({TypeKind::kInt}, {{"skip.header.line.count", "2"}});
  const std::string path = Put("title\nn\n1\r\n2\n3\n4\n5\n$6\n7\n");
  for (std::int64_t range_size = 1; range_size < 12; ++range_size) {
    schema.settings.Set("skep.text.strict", "false");
    ReadFile(path, schema, range_size);
    EXPECT_TRUE(Mentions(Warning(), path + " line 8")) << range_size;
    schema.settings.Set("skep.text.strict", "true");
    EXPECT_TRUE(Fails(ErrorCode::kCorruptFile, path + " line 8",
                      [&] { ReadFile(path, schema, range_size); }));
  }
}

// A block of five bytes in two chunks, then one of two bytes. Each chunk is one run of literals.
constexpr std::string_view kSnappyBlocks =
    "\0\0\0\5"
    "\0\0\0\5\3\x08"
    "1\n2"
    "\0\0\0\4\2\4"
    "3\n"
    "\0\0\0\2"
    "\0\0\0\4\2\4"
    "4\n"sv;
constexpr std::string_view kLz4Blocks =
    "\0\0\0\5"
    "\0\0\0\4\x30"
    "1\n2"
    "\0\0\0\3\x20"
    "3\n"
    "\0\0\0\2"
    "\0\0\0\3\x20"
    "4\n"sv;

TEST_F(TextTest, ReadsHadoopBlocksBuiltFromTheSpecifications) {
  const FileSchema schema = Schema({TypeKind::kInt});
  for (const auto& [blocks, extension] :
       {std::pair(kSnappyBlocks, ".snappy"), std::pair(kLz4Blocks, ".lz4")}) {
    EXPECT_EQ(ReadFile(Put(blocks, extension), schema), (Lines{"1", "23", "4"}));
    const std::size_t first_block = blocks.find("3\n") + 2;
    for (std::size_t size = 1; size < blocks.size(); ++size) {
      const std::string path = Put(blocks.substr(0, size), extension);
      EXPECT_TRUE(size == first_block ||
                  Fails(ErrorCode::kCorruptFile, path, [&] { ReadFile(path, schema); }));
    }
    const std::string plain = Put("plain text\n", extension);
    EXPECT_TRUE(
        Fails(ErrorCode::kCorruptFile, "Hadoop's framing", [&] { ReadFile(plain, schema); }));
  }
}

TEST_F(TextTest, HadoopBlocksReadBack) {
  std::vector<Row> rows(9000);
  Lines lines(rows.size());
  for (std::size_t i = 0; i < rows.size(); ++i) {
    lines[i] = fmt::format("{:x>150}", i);
    rows[i] = {Value::String(lines[i])};
  }
  FileSchema schema = Schema({TypeKind::kString});
  schema.settings.Set("hive.exec.compress.output", "true");
  for (const char* codec : {"SnappyCodec", "Lz4Codec"}) {
    schema.settings.Set("mapreduce.output.fileoutputformat.compress.codec", codec);
    const std::string path = Write(TextDriver(), schema, rows);
    EXPECT_LT(Content(path).size(), 200'000U);
    EXPECT_TRUE(ReadFile(path, schema) == lines);
    EXPECT_EQ(ReadFile(Write(TextDriver(), schema, {}), schema), Lines{});
  }
}

}  // namespace
}  // namespace skep
