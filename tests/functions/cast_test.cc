#include "functions/cast.h"

#include <gtest/gtest.h>

#include "functions/calls.h"
#include "types/value_text.h"

namespace skep {
namespace {

using enum TypeKind;

TEST(Cast, ToIntegers) {
  ExpectAll({
      {"-129::tinyint", "127"},
      {"' 12.9 '::int", "12"},
      {"'128'::tinyint", "NULL"},
      {"'1e2'::int", "NULL"},
      {"''::int", "NULL"},
      {"1e30D::int", "2147483647"},
      {"1e30D::tinyint", "-1"},
      {"-1e30D::bigint", "-9223372036854775808"},
      {"'NaN'::double::int", "0"},
      {"-3.99::int", "-3"},
      {"300.5::tinyint", "NULL"},
      {"true::bigint", "1"},
      {"'2011-04-30 03:46:56.4485'::timestamp::int", "1304135216"},
      {"'2011-04-30 03:46:56.4485'::timestamp::smallint", "NULL"},
      {"'2011-04-30'::date::int", "NULL"},
      {"'1'::binary::int", "error: cannot cast binary to int"},
  });
}

TEST(Cast, ToFractions) {
  ExpectAll({
      {"1.1::float::double", "1.100000023841858"},
      {"1.1::float::decimal(20,10)", "1.1000000000"},
      {"2.675D::decimal(3,2)", "2.68"},
      {"-0.5::decimal(1,0)", "-1"},
      {"99.95::decimal(3,1)", "NULL"},
      {"'Infinity'::double::decimal(38,0)", "NULL"},
      {"' 1e2 '::decimal(5,1)", "100.0"},
      {"12::decimal(18,2)", "12.00"},
      {"9223372036854775807L::decimal(38,19)", "9223372036854775807.0000000000000000000"},
      {"'2011-04-30 03:46:56.4485'::timestamp::double", "1.3041352164485E9"},
  });
}

TEST(Cast, ToTextAndTruth) {
  ExpectAll({
      {"true::string", "TRUE"},
      {"1.5::decimal(5,3)::string", "1.5"},
      {"12345::varchar(3)", "123"},
      {"'héllo'::char(2)", "hé"},
      {"'a'::char(3)", "a  "},
      {"'a  '::char(3)::string", "a"},
      {"'Off'::boolean", "false"},
      {"''::boolean", "false"},
      {"'anything'::boolean", "true"},
      {"0.0D::boolean", "false"},
      {"0.01::boolean", "true"},
      {"array(1)::string", "error: cannot cast array<int> to string"},
  });
}

TEST(Cast, ToTimes) {
  ExpectAll({
      {"'2020-2-30 x'::date", "2020-03-01"},
      {"'abcd'::date", "NULL"},
      {"'2020-01-02'::timestamp", "2020-01-02 00:00:00"},
      {"'2020-01-02 03:04:05.1234567891'::timestamp", "2020-01-02 03:04:05.123456789"},
      {"'2020-01-02T03:04:05Z'::timestamp", "2020-01-02 03:04:05"},
      {"'1969-12-31 23:59:59.9'::timestamp::date", "1969-12-31"},
      {"1500::timestamp", "1970-01-01 00:00:01.5"},
      {"-1.5::timestamp", "1969-12-31 23:59:58.5"},
      {"1.1D::timestamp", "1970-01-01 00:00:01.1"},
      {"1e20D::timestamp", "NULL"},
      {"'2016-01-03 12:26:34 GMT+08:00'::timestamp with local time zone",
       "2016-01-02 20:26:34.0 America/Los_Angeles"},
      {"'2016-01-03 01:00:00 UTC'::timestamp with local time zone::date", "2016-01-02"},
      {"interval_day_time('-1 2:3:4.5')", "-1 02:03:04.500000000"},
      {"1::date", "error: cannot cast int to date"},
  });
}

TEST(Cast, CostsNothingWhereValuesStayTheSame) {
  EXPECT_EQ(BindCast(Type::Varchar(5), kString, {}).form, Form::kIdentity);
  EXPECT_EQ(BindCast(Type::Decimal(5, 2), Type::Decimal(9, 2), {}).form, Form::kIdentity);
  EXPECT_EQ(BindCast(kInt, kBigInt, {}).form, Form::kWiden);
  EXPECT_EQ(BindCast(kInt, Type::Decimal(20, 0), {}).form, Form::kWiden);
  EXPECT_EQ(BindCast(kInt, Type::Decimal(9, 0), {}).form, Form::kKernel);
  EXPECT_EQ(BindCast(Type::Varchar(5), Type::Char(5), {}).form, Form::kKernel);
  EXPECT_EQ(BindCast(Type::Array(kInt), Type::Array(kBigInt), {}).form, Form::kKernel);
}

TEST(Cast, ConvertsNestedValuesMemberByMember) {
  const auto [from, value] = Compute("map('a', array(named_struct('x', '1'), NULL), 'b', NULL)");
  const Type to = Type::Map(kString, Type::Array(Type::Struct({{"y", kDouble}})));
  EXPECT_EQ(DisplayText(CastValue(value, from.type, to), to), R"({"a":[{"y":1.0},null],"b":null})");

  std::vector<Value> many(2 * kBatchRows + 1, Value::Integer(1));
  many.back() = Value::Integer(7);
  const Value texts = CastValue(Value::List(many), Type::Array(kInt), Type::Array(kString));
  EXPECT_EQ(texts.items().size(), many.size());
  EXPECT_EQ(texts.items().back().string(), "7");
}

TEST(CommonType, DependsOnItsPurpose) {
  struct Row {
    Type left, right;
    std::string comparison, result, set_operation;
  };
  const Row rows[] = {
      {kInt, kString, "double", "string", "none"},
      {kBigInt, kFloat, "float", "float", "float"},
      {kInt, Type::Decimal(3, 2), "decimal(12,2)", "decimal(12,2)", "decimal(12,2)"},
      {kDate, kString, "date", "string", "none"},
      {kDate, kTimestamp, "timestamp", "timestamp", "timestamp"},
      {kTimestamp, kInt, "double", "none", "none"},
      {Type::Char(2), Type::Char(5), "char(5)", "char(5)", "char(5)"},
      {Type::Char(2), Type::Varchar(5), "string", "string", "string"},
      {kVoid, kBinary, "binary", "binary", "binary"},
      {Type::Array(kInt), kInt, "none", "none", "none"},
  };
  const auto name = [](const std::optional<Type>& type) {
    return type ? type->ToString() : "none";
  };
  for (const Row& row : rows) {
    for (const auto& [a, b] : {std::pair(row.left, row.right), std::pair(row.right, row.left)}) {
      SCOPED_TRACE(a.ToString() + " and " + b.ToString());
      EXPECT_EQ(name(CommonTypeForComparison(a, b)), row.comparison);
      EXPECT_EQ(name(CommonTypeForResult(a, b)), row.result);
      EXPECT_EQ(name(CommonTypeForUnion(a, b)), row.set_operation);
    }
  }
}

}  // namespace
}  // namespace skep
