#include "types/datetime.h"

#include <chrono>

#include <gtest/gtest.h>

#include "types/time_zone.h"
#include "types/value_text.h"

namespace skep {
namespace {

std::string Show(std::optional<Int128> value, TypeKind kind = TypeKind::kTimestamp) {
  return DisplayText(value ? Value::Integer(*value) : Value(), kind);
}

Int128 At(std::string_view text) {
  return ParseTimestamp(text, true).value();
}

TEST(Calendar, AgreesWithTheStandardLibrary) {
  for (std::int32_t days = -800'000; days < 3'000'000; days += 13) {
    const std::chrono::year_month_day expected{std::chrono::sys_days(std::chrono::days(days))};
    const CivilDate date = CivilFromDays(days);
    ASSERT_TRUE(std::chrono::year(date.year) / date.month / date.day == expected) << days;
    ASSERT_EQ(DaysFromCivil(date), days);
  }
}

TEST(Calendar, RebasesJulianDates) {
  EXPECT_EQ(HybridToProleptic(-349'846), ParseDate("1012-02-21"));
  EXPECT_EQ(ProlepticToHybrid(*ParseDate("1012-02-21")), -349'846);
  const std::int32_t reform = *ParseDate("1582-10-15");
  EXPECT_EQ(HybridToProleptic(reform - 1), ParseDate("1582-10-04"));
  EXPECT_EQ(HybridToProleptic(reform), reform);
}

TEST(Dates, ParseAsInHive) {
  EXPECT_EQ(Show(ParseDate("2020-1-2"), TypeKind::kDate), "2020-01-02");
  EXPECT_EQ(Show(ParseDate("2020-02-30 10:00"), TypeKind::kDate), "2020-03-01");
  EXPECT_EQ(Show(ParseDate("0000-00-00"), TypeKind::kDate), "0002-11-30");
  for (const char* bad : {"", "2020", "20200102", "2020-01-", "2020-01-023", "2020/01/02"}) {
    EXPECT_FALSE(ParseDate(bad)) << bad;
  }
}

TEST(Timestamps, ParseAsInHive) {
  for (const char* text :
       {"0001-01-01 00:00:00", "1969-12-31 23:59:59.5", "9999-12-31 23:59:59.999999999"}) {
    EXPECT_EQ(Show(ParseTimestamp(text, false)), text);
  }
  EXPECT_EQ(Show(ParseTimestamp("2020-1-2T3:4:5.060", false)), "2020-01-02 03:04:05.06");
  for (const char* bad : {"2020-01-02", "2020-01-02 03:04", "2020-01-02 03:04:05Z",
                          "2020-01-02 03:04:05.1234567891"}) {
    EXPECT_FALSE(ParseTimestamp(bad, false)) << bad;
  }
}

TEST(Intervals, ParseAndPrint) {
  EXPECT_EQ(ParseYearMonthInterval("-1-2"), -14);
  EXPECT_FALSE(ParseYearMonthInterval("1-12"));
  EXPECT_EQ(Show(ParseDayTimeInterval("-0 1:2:3.4"), TypeKind::kIntervalDayTime),
            "-0 01:02:03.400000000");
  EXPECT_FALSE(ParseDayTimeInterval("1 24:00:00"));
}

TEST(TimeZone, ResolvesGapsAndOverlapsAsJavaDoes) {
  const TimeZone zone = TimeZone::Find("PST").value();
  EXPECT_EQ(Show(zone.ToInstant(At("2020-03-08 02:30:00"))), "2020-03-08 10:30:00");
  EXPECT_EQ(Show(zone.ToInstant(At("2020-11-01 01:30:00"))), "2020-11-01 08:30:00");
  EXPECT_EQ(Show(zone.ToWallClock(At("2500-07-01 12:00:00.5"))), "2500-07-01 05:00:00.5");
}

TEST(TimeZone, FindsOffsetsButNoPaths) {
  EXPECT_EQ(TimeZone::Find("GMT+8")->OffsetAt(0), 8 * 3600);
  EXPECT_EQ(TimeZone::Find("-05:30")->OffsetAt(0), -19'800);
  EXPECT_TRUE(TimeZone::Find("Etc/UTC")->IsUtc());
  for (const char* bad : {"", "Nowhere/Land", "GMT+25", "Europe/../UTC", "Europe"}) {
    EXPECT_FALSE(TimeZone::Find(bad)) << bad;
  }
}

}  // namespace
}  // namespace skep
