#include "layout/partition_name.h"

#include <string>
#include <utility>
#include <vector>

#include <gtest/gtest.h>

namespace skep {
namespace {

using Texts = std::vector<std::string>;

// As Hive's FileUtils.escapePathName gives them.
TEST(PartitionName, EscapesAsHiveDoes) {
  const std::vector<std::pair<std::string, std::string>> vectors = {
      {"a/b=c", "a%2Fb%3Dc"},
      {"50%", "50%25"},
      {"{x}", "%7Bx}"},
      {"2020-01-02 03:04:05", "2020-01-02 03%3A04%3A05"},
      {"\"#'*?\\[]^", "%22%23%27%2A%3F%5C%5B%5D%5E"},
      {std::string("\0\n\x1F\x7F", 4), "%00%0A%1F%7F"},
      {"é +~.,&", "é +~.,&"},
  };
  for (const auto& [text, name] : vectors) {
    EXPECT_EQ(EscapePathName(text), name);
    EXPECT_EQ(UnescapePathName(name), text);
  }
}

TEST(PartitionName, AnEscapeIsOneCharacterInEitherCase) {
  EXPECT_EQ(UnescapePathName("%2f%2F"), "//");
  EXPECT_EQ(UnescapePathName("%C3%A9"), "é");
  EXPECT_EQ(UnescapePathName("%E6%97%A5%2F%F0%9F%90%9D"), "日/🐝");
  EXPECT_EQ(UnescapePathName("Z%FCrich%20%C3"), "Zürich Ã");
  EXPECT_EQ(UnescapePathName("%252F"), "%2F");
}

TEST(PartitionName, WhatIsNoEscapeStays) {
  for (const char* name : {"%", "a%", "%2", "%2G", "%G2", "%%", "a+b"}) {
    EXPECT_EQ(UnescapePathName(name), name);
  }
}

TEST(PartitionName, JoinsAndSplitsValues) {
  const std::vector<Field> columns = {{"a:b", TypeKind::kString}, {"m", TypeKind::kInt}};
  EXPECT_EQ(FormatPartitionName(columns, Texts{"x/y=z", "06"}), "a%3Ab=x%2Fy%3Dz/m=06");
  EXPECT_EQ(FormatPartitionName(columns, Texts{"x"}), "a%3Ab=x");
  EXPECT_EQ(PartitionTexts("a%3Ab=x%2Fy%3Dz/m=06"), (Texts{"x/y=z", "06"}));
  EXPECT_EQ(PartitionTexts(""), Texts());
}

TEST(PartitionName, SpellsValues) {
  EXPECT_EQ(PartitionText({}, TypeKind::kInt, "none"), "none");
  EXPECT_EQ(PartitionText(Value::String(""), TypeKind::kString, "none"), "none");
  EXPECT_EQ(PartitionText(Value::Boolean(true), TypeKind::kBoolean, "none"), "true");
  EXPECT_EQ(PartitionText(Value::Real(1e10), TypeKind::kDouble, "none"), "1.0E10");
  EXPECT_EQ(PartitionText(Value::Integer(150), Type::Decimal(5, 2), "none"), "1.5");
  EXPECT_EQ(PartitionText(Value::Integer(10000), Type::Decimal(5, 2), "none"), "100");
  EXPECT_EQ(PartitionText(Value::Integer(-1), TypeKind::kDate, "none"), "1969-12-31");
}

TEST(PartitionName, TheDefaultPartitionIsNullExceptInText) {
  const std::string name = "__HIVE_DEFAULT_PARTITION__";
  EXPECT_EQ(PartitionValue(name, TypeKind::kString).string(), name);
  for (const TypeKind kind : {TypeKind::kInt, TypeKind::kBoolean, TypeKind::kDate}) {
    EXPECT_TRUE(PartitionValue(name, kind).is_null());
  }
}

}  // namespace
}  // namespace skep
