// Reading and printing numbers and text.
#include <cmath>
#include <limits>

#include <gtest/gtest.h>

#include "types/decimal.h"
#include "types/utf8.h"
#include "types/value_text.h"

namespace skep {
namespace {

std::string Decimal(std::string_view text, int precision, int scale) {
  const std::optional<Int128> value = ParseDecimal(text, precision, scale);
  return value ? DisplayText(Value::Integer(*value), Type::Decimal(precision, scale)) : "NULL";
}

TEST(Decimal, RoundsHalfUpAsItParses) {
  EXPECT_EQ(Decimal("1.005", 5, 2), "1.01");
  EXPECT_EQ(Decimal("-.005", 5, 2), "-0.01");
  EXPECT_EQ(Decimal("-0.004", 5, 2), "0.00");
  EXPECT_EQ(Decimal("+7.", 5, 2), "7.00");
  EXPECT_EQ(Decimal("125e-1", 5, 0), "13");
  EXPECT_EQ(Decimal("1e-2000000000", 5, 1), "0.0");
  EXPECT_EQ(Decimal(std::string(60, '0') + "1." + std::string(60, '9'), 5, 2), "2.00");
  EXPECT_EQ(Decimal(std::string(38, '9'), 38, 0), std::string(38, '9'));
  for (const char* bad : {"", ".", "-", "1e", "1.2.3", " 1", "1 ", "999.995", "1e2000000000"}) {
    EXPECT_EQ(Decimal(bad, 5, 2), "NULL") << bad;
  }
}

TEST(Decimal, LiteralsTakeTheNarrowestType) {
  EXPECT_EQ(ParseExactDecimal("10.50")->type.ToString(), "decimal(3,1)");
  EXPECT_EQ(ParseExactDecimal("0.01")->type.ToString(), "decimal(2,2)");
  EXPECT_EQ(ParseExactDecimal("0.0")->type.ToString(), "decimal(1,0)");
  EXPECT_EQ(ParseExactDecimal("1e3")->type.ToString(), "decimal(4,0)");
  EXPECT_EQ(ParseExactDecimal("9." + std::string(40, '9'))->type.ToString(), "decimal(2,0)");
  EXPECT_FALSE(ParseExactDecimal("1e38"));
}

TEST(Decimal, BecomesTheNearestDouble) {
  EXPECT_EQ(DecimalToDouble(-3, 1), -0.3);
  EXPECT_EQ(DecimalToDouble(3 * PowerOfTen(37), 38), 0.3);
}

TEST(Reals, PrintAsInJava) {
  const std::pair<double, const char*> doubles[] = {
      {1, "1.0"},           {-0.0, "-0.0"},
      {100.25, "100.25"},   {9999999, "9999999.0"},
      {1e7, "1.0E7"},       {0.001, "0.001"},
      {0.00099, "9.9E-4"},  {1.5e300, "1.5E300"},
      {5e-324, "4.9E-324"}, {0.1 + 0.2, "0.30000000000000004"},
      {NAN, "NaN"},         {-INFINITY, "-Infinity"}};
  for (const auto& [value, text] : doubles) {
    EXPECT_EQ(DisplayText(Value::Real(value), TypeKind::kDouble), text);
  }
  const std::pair<float, const char*> floats[] = {
      {0.1F, "0.1"},
      {1304135216.0F, "1.30413517E9"},
      {std::numeric_limits<float>::max(), "3.4028235E38"}};
  for (const auto& [value, text] : floats) {
    EXPECT_EQ(DisplayText(Value::Real(value), TypeKind::kFloat), text);
  }
}

TEST(Reals, ParseAsInJava) {
  const std::pair<const char*, double> good[] = {{" +1e2 ", 100},
                                                 {"1d", 1},
                                                 {".5F", 0.5},
                                                 {"0x1p3", 8},
                                                 {"1e-999", 0},
                                                 {"1e999", INFINITY},
                                                 {"-Infinity", -INFINITY}};
  for (const auto& [text, value] : good) {
    EXPECT_EQ(ParseDouble(text), value) << text;
  }
  for (const char* bad : {"", "inf", "nan", "--1", "1e", "0x10", ".", "d", "1 2"}) {
    EXPECT_FALSE(ParseDouble(bad)) << bad;
  }
}

TEST(Integers, ParseAsInHive) {
  EXPECT_EQ(ParseHiveInteger("+007"), 7);
  EXPECT_EQ(ParseHiveInteger("-1.9"), -1);
  EXPECT_EQ(ParseHiveInteger(".5"), 0);
  EXPECT_EQ(ParseHiveInteger("-9223372036854775808"), std::numeric_limits<std::int64_t>::min());
  for (const char* bad :
       {"", "-", " 1", "1e2", "1.x", "9223372036854775808", "18446744073709551616"}) {
    EXPECT_FALSE(ParseHiveInteger(bad)) << bad;
  }
}

TEST(Base64, FollowsRfc4648) {
  const std::pair<const char*, const char*> pairs[] = {
      {"", ""}, {"f", "Zg=="}, {"fo", "Zm8="}, {"foobar", "Zm9vYmFy"}};
  for (const auto& [bytes, text] : pairs) {
    std::string encoded;
    AppendBase64(encoded, bytes);
    EXPECT_EQ(encoded, text);
    EXPECT_EQ(DecodeBase64(text), bytes);
  }
  EXPECT_FALSE(DecodeBase64("not, base64"));
}

TEST(Base64, IsAsLenientAsHive) {
  for (const char* text : {"Zm8", "Zm9", "Z m\r\n8=", "Zm8===", "Zm8=Zm8="}) {
    EXPECT_EQ(DecodeBase64(text), "fo") << text;
  }
  EXPECT_EQ(DecodeBase64("Zm9vY"), "foo");
  EXPECT_EQ(DecodeBase64("-_8"), "\xFB\xFF");
}

TEST(Utf8, CountsAndCutsCharacters) {
  EXPECT_EQ(CountCharacters("aé玩😀"), 4U);
  EXPECT_EQ(FirstCharacters("aé玩", 2), "aé");
  EXPECT_EQ(LastCharacters("aé玩", 2), "é玩");
  EXPECT_EQ(FitText("é  x", Type::Char(3)), "é");
  EXPECT_EQ(FitText("é  x", Type::Varchar(3)), "é  ");
  EXPECT_TRUE(IsValidUtf8("plain text, then é玩😀"));
  for (const char* bad : {"\x80", "\xC0\x80", "\xE7\x8E", "\xED\xA0\x80", "\xF4\x90\x80\x80"}) {
    EXPECT_FALSE(IsValidUtf8(bad));
    EXPECT_FALSE(IsValidUtf8(std::string(200, 'a') + bad));
  }
  EXPECT_EQ(AsValidUtf8("é\x80玩\xE7\x8E"), "é\uFFFD玩\uFFFD\uFFFD");
}

TEST(DisplayText, QuotesOnlyInsideNestedValues) {
  const Type type = Type::Struct({{"s", TypeKind::kString},
                                  {"c", Type::Char(2)},
                                  {"d", Type::Decimal(3, 2)},
                                  {"n", TypeKind::kInt}});
  const Value value =
      Value::List({Value::String("\"\n\x01"), Value::String("a"), Value::Integer(150), {}});
  EXPECT_EQ(DisplayText(value, type), R"({"s":"\"\n\u0001","c":"a ","d":1.5,"n":null})");
  EXPECT_EQ(DisplayText({}, type), "NULL");
}

}  // namespace
}  // namespace skep
