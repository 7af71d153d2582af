// The expected values are the examples in Iceberg's specification.
#include <climits>

#include <gtest/gtest.h>

#include "format/iceberg/partition_spec.h"
#include "format/iceberg/single_values.h"
#include "types/datetime.h"

namespace skep::iceberg {
namespace {

Value Transformed(const std::string& transform, const Value& value, const Type& type) {
  return Apply(ParseTransform(transform), value, type);
}

// With this many buckets, the bucket is the hash less its sign bit.
void ExpectHash(const Value& value, const Type& type, std::int32_t hash) {
  EXPECT_EQ(Transformed("bucket[2147483647]", value, type).int64(), hash & INT_MAX)
      << type.ToString();
}

Value TimeOn(std::int64_t day, std::int64_t micros) {
  return Value::Integer(Int128{day} * kNanosPerDay + Int128{micros} * 1000);
}

TEST(Transforms, HashAsTheSpecificationDoes) {
  const std::int64_t day = DaysFromCivil({2017, 11, 16});
  const std::int64_t micros = ((22 * 60 + 31) * 60 + 8) * 1'000'000LL;
  ExpectHash(Value::Integer(34), TypeKind::kInt, 2017239379);
  ExpectHash(Value::Integer(34), TypeKind::kBigInt, 2017239379);
  ExpectHash(Value::Integer(1420), Type::Decimal(9, 2), -500754589);
  ExpectHash(Value::Integer(day), TypeKind::kDate, -653330422);
  ExpectHash(TimeOn(day, micros), TypeKind::kTimestamp, -2047944441);
  ExpectHash(TimeOn(day, micros + 1), TypeKind::kTimestamp, -1207196810);
  ExpectHash(Value::String("iceberg"), TypeKind::kString, 1210000089);
  ExpectHash(Value::String({0, 1, 2, 3}), TypeKind::kBinary, -188683207);
}

TEST(Transforms, RoundDown) {
  EXPECT_EQ(Transformed("truncate[10]", Value::Integer(1), TypeKind::kInt).int64(), 0);
  EXPECT_EQ(Transformed("truncate[10]", Value::Integer(-1), TypeKind::kBigInt).int64(), -10);
  EXPECT_EQ(Transformed("truncate[50]", Value::Integer(1065), Type::Decimal(9, 2)).int64(), 1050);
  for (const char* unit : {"year", "month", "day", "hour"}) {
    EXPECT_EQ(Transformed(unit, TimeOn(0, -1), TypeKind::kTimestamp).int64(), -1) << unit;
    EXPECT_EQ(Transformed(unit, TimeOn(0, 0), TypeKind::kTimestamp).int64(), 0) << unit;
    EXPECT_TRUE(Transformed(unit, Value(), TypeKind::kTimestamp).is_null()) << unit;
  }
}

TEST(Transforms, CountStringsInCodePointsAndBinaryInBytes) {
  EXPECT_EQ(Transformed("truncate[2]", Value::String("żółć"), TypeKind::kString).string(), "żó");
  EXPECT_EQ(Transformed("truncate[2]", Value::String("żółć"), TypeKind::kBinary).string(), "ż");
}

TEST(Bounds, AreReadAfterAColumnIsWidened) {
  EXPECT_EQ(ToBytes(Value::Integer(-2), TypeKind::kInt), "\xFE\xFF\xFF\xFF");
  EXPECT_EQ(FromBytes("\xFE\xFF\xFF\xFF", TypeKind::kBigInt).int64(), -2);
  EXPECT_EQ(ToBytes(Value::Integer(128), Type::Decimal(9, 2)), std::string("\0\x80", 2));
  EXPECT_EQ(FromBytes("\x80", Type::Decimal(38, 2)).int64(), -128);
  EXPECT_TRUE(FromBytes("abc", TypeKind::kBigInt).is_null());
}

}  // namespace
}  // namespace skep::iceberg
