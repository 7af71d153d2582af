#include "format/assertions.h"
#include "format/format_fixture.h"
#include "format/hadoop/container.h"

namespace skep::hadoop {
namespace {

using namespace std::string_literals;

struct Variant {
  const FormatDriver& format;
  const char* codec;  // Null for none.
  const char* unit = "BLOCK";
};

std::vector<Variant> AllVariants() {
  std::vector<Variant> variants;
  for (const bool is_binary : {false, true}) {
    for (const char* codec : {static_cast<const char*>(nullptr), "Default", "Snappy"}) {
      variants.push_back({SequenceFileDriver(is_binary), codec});
      variants.push_back({RcFileDriver(is_binary), codec});
    }
    variants.push_back({SequenceFileDriver(is_binary), "Lz4", "RECORD"});
  }
  return variants;
}

class HadoopFiles : public FormatFixture {
 protected:
  static FileSchema SchemaOf(const Variant& variant) {
    FileSchema schema{.table = "t", .columns = {{"n", TypeKind::kInt}, {"s", TypeKind::kString}}};
    if (variant.codec != nullptr) {
      schema.settings.Set("hive.exec.compress.output", "true");
      schema.settings.Set("mapred.output.compression.codec", variant.codec);
      schema.settings.Set("mapred.output.compression.type", variant.unit);
    }
    return schema;
  }

  // Each row's text has a line break, and so does its line in `expected`.
  std::string WriteRows(const Variant& variant, int count, std::size_t width, Lines& expected) {
    std::vector<Row> rows;
    for (int n = 0; n < count; ++n) {
      const std::string text = std::string(width, static_cast<char>('a' + n % 26)) + "\n.";
      rows.push_back({Value::Integer(n), n % 5 == 4 ? Value() : Value::String(text)});
      expected.push_back(std::to_string(n) + "\t" + (n % 5 == 4 ? "NULL" : text));
    }
    return Write(variant.format, SchemaOf(variant), rows);
  }

  // What follows the header and the first marker.
  std::string RecordsOf(const std::string& path, Container container) {
    const Header header = ReadHeader(*fs_->Open(path), container);
    return Content(path).substr(header.size + SyncOf(header).size());
  }
};

TEST_F(HadoopFiles, RangesGiveEachRowOnce) {
  for (const Variant& variant : AllVariants()) {
    Lines expected;
    const std::string path = WriteRows(variant, 6000, 2000, expected);
    const std::int64_t size = std::ssize(Content(path));
    for (const std::int64_t range : {size, size / 2, size / 7}) {
      EXPECT_TRUE(Read(variant.format, path, OptionsFor(SchemaOf(variant)), range) == expected);
    }
  }
}

TEST_F(HadoopFiles, RangesMayEndAnywhere) {
  for (const Variant& variant : AllVariants()) {
    Lines expected;
    const std::string path = WriteRows(variant, 5, 3, expected);
    EXPECT_EQ(Read(variant.format, path, OptionsFor(SchemaOf(variant)), 1), expected);
  }
}

// Neither format has a checksum or an end mark, so only the structure can show damage.
TEST_F(HadoopFiles, DamageIsNamedOrKeepsTheNumberOfRows) {
  for (const Variant& variant : AllVariants()) {
    Lines expected;
    std::string bytes = Content(WriteRows(variant, 5, 3, expected));
    for (char& byte : bytes) {
      for (const char bits : {'\x01', '\x80'}) {
        byte ^= bits;
        const std::string path = Put(bytes);
        try {
          EXPECT_EQ(Read(variant.format, path, OptionsFor(SchemaOf(variant))).size(), 5);
        } catch (const Error& error) {
          EXPECT_NE(std::string(error.what()).find(path), std::string::npos) << error.what();
        }
        byte ^= bits;
      }
    }
  }
}

TEST_F(HadoopFiles, AFileThatEndsInsideARecordIsRefused) {
  for (const Variant& variant : AllVariants()) {
    Lines expected;
    const std::string bytes = Content(WriteRows(variant, 5, 3, expected));
    for (const std::size_t lost : {1, 2, 9}) {
      const std::string path = Put(bytes.substr(0, bytes.size() - lost));
      EXPECT_TRUE(Fails(ErrorCode::kCorruptFile, path,
                        [&] { Read(variant.format, path, OptionsFor(SchemaOf(variant))); }));
    }
  }
}

TEST_F(HadoopFiles, ADeclaredSizeIsNotAllocated) {
  const FileSchema schema{.table = "t", .columns = {{"a", Type::Array(TypeKind::kInt)}}};
  const Header header{.value_class = std::string(kTextClass), .marker = std::string(16, 'm')};
  const auto read = [&](const std::string& records) {
    const std::string path = Put(EncodeHeader(header) + records);
    return Fails(ErrorCode::kCorruptFile, path,
                 [&] { Read(SequenceFileDriver(true), path, OptionsFor(schema)); });
  };
  EXPECT_TRUE(read("\x7F\xFF\xFF\xFF\0\0\0\0"s));
  // A row whose array claims 2^31 - 1 elements.
  EXPECT_TRUE(read("\0\0\0\x0B\0\0\0\0\x0A\x01\0\0\0\x05\x8C\x7F\xFF\xFF\xFF"s));
}

TEST_F(HadoopFiles, ARowIsItsFlagsAndThenItsValues) {
  const FileSchema schema{.table = "t",
                          .columns = {{"a", TypeKind::kInt},
                                      {"b", TypeKind::kString},
                                      {"c", Type::Decimal(5, 2)},
                                      {"d", Type::Array(TypeKind::kSmallInt)}}};
  const std::string path = Write(SequenceFileDriver(true), schema,
                                 {{Value::Integer(300), Value(), Value::Integer(150),
                                   Value::List({Value(), Value::Integer(-2)})}});
  const std::string row = "\x0D\x8E\x01\x2C\x01\x01\x0F\0\0\0\x04\x02\x02\xFF\xFE"s;
  EXPECT_EQ(RecordsOf(path, Container::kSequenceFile),
            "\0\0\0\x17\0\0\0\4\0\0\0\0\0\0\0\x0F"s + row);
}

TEST_F(HadoopFiles, ARowGroupCountsRepeatedSizes) {
  const FileSchema schema{.table = "t", .columns = {{"s", TypeKind::kString}}};
  const std::string path =
      Write(RcFileDriver(true), schema,
            {{Value::String("a")}, {Value::String("")}, {Value::String("c")}, {Value()}});
  const std::string key = "\4\3\3\3\1\xFD\0"s;
  EXPECT_EQ(RecordsOf(path, Container::kRcFile),
            "\0\0\0\x0A\0\0\0\7\0\0\0\7"s + key + "a\xBF" + "c");
}

}  // namespace
}  // namespace skep::hadoop
