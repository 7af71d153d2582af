#include <gtest/gtest.h>

#include "functions/calls.h"

namespace skep {
namespace {

TEST(Dates, Parts) {
  ExpectAll({
      {"year('2020-01-02 03:04:05')", "2020"},
      {"year('soon')", "NULL"},
      {"quarter(date('2020-04-01'))", "2"},
      {"month(interval_year_month('-1-2'))", "-2"},
      {"day(timestamp('1969-12-31 23:59:59.5'))", "31"},
      {"dayofweek('2020-07-05')", "1"},
      {"weekofyear('2021-01-03')", "53"},
      {"weekofyear('2019-12-30')", "1"},
      {"hour('1969-12-31 23:58:57.5')", "23"},
      {"second(interval_day_time('3 4:5:6.789'))", "6"},
      {"to_date('2020-01-02 03:04:05')", "2020-01-02", "date"},
      {"floor_week(timestamp('2020-07-05 01:00:00'))", "2020-06-29 00:00:00"},
      {"floor_quarter(timestamp('2020-06-05 01:00:00'))", "2020-04-01 00:00:00"},
      {"floor_minute(timestamp('1969-12-31 23:58:57'))", "1969-12-31 23:58:00"},
      {"year(1)", "error: must be date, not int"},
  });
}

TEST(Dates, Counting) {
  ExpectAll({
      {"date_add('2020-02-28', 2)", "2020-03-01"},
      {"date_sub('2020-01-01 23:00:00', 1)", "2019-12-31"},
      {"datediff('2020-03-01 00:00:00', '2020-02-28 23:59:59')", "2"},
      {"add_months('2014-02-28', -1)", "2014-01-31"},
      {"add_months('2016-01-30', 1)", "2016-02-29"},
      {"add_months('2016-02-29 10:30:12', -12, 'YYYY-MM-dd HH:mm:ss')", "2015-02-28 10:30:12"},
      {"months_between('1997-02-28 10:30:00', '1996-10-30')", "3.94959677"},
      {"months_between('2001-06-30', '2000-05-31')", "13.0"},
      {"months_between('2024-03-15', '2024-01-01', false)", "2.4516129032258065"},
      {"last_day('1900-02-01')", "1900-02-28"},
      {"next_day('2015-01-11', 'su')", "2015-01-18"},
      {"next_day('2015-01-11', 'Tuesday')", "2015-01-13"},
      {"next_day('2015-01-11', 'VT')", "NULL"},
      {"trunc('2016-05-11', 'Q')", "2016-04-01"},
      {"trunc('2016-05-11', 'DAY')", "NULL"},
      {"trunc(?1.99, 1.0)", "1.900000000000000000", "decimal(38,18)"},
      {"trunc(1.99, 1)", "1.9"},
      {"trunc(?1.99, 39)", "1.990000000000000000"},
      {"add_months('2024-01-31', -2147483647)", "NULL"},
      {"internal_interval_day(2.00)", "2 00:00:00.000000000"},
      {"internal_interval_day(2.5)", "error: must be whole"},
      {"internal_interval_second(0.9999999999)", "0 00:00:00.999999999"},
      {"datetime_legacy_hybrid_calendar(date('0601-03-07'))", "0601-03-04"},
  });
}

TEST(Dates, Patterns) {
  ExpectAll({
      {"date_format('2015-04-08 13:04:05.067', 'EEE, d MMMM yy hh:mm:ss.SSS a')",
       "Wed, 8 April 15 01:04:05.067 PM"},
      {"date_format('2019-12-29', 'YYYY w D u W F k')", "2020 1 363 7 5 5 24"},
      {"date_format('2019-12-29', concat(chr(39), 'at', chr(39), ' M'))", "at 12"},
      {"date_format('2019-12-29', 'Q')", "NULL"},
      {"from_unixtime(0)", "1969-12-31 16:00:00"},
      {"from_unixtime(1593604800, 'HH z Z XXX')", "05 PDT -0700 -07:00"},
      {"from_unixtime(0, 'Q')", "error: unknown letter"},
      {"unix_timestamp('1969-12-31 16:00:01 and more')", "1"},
      {"unix_timestamp('19700102', 'yyyyMMdd')", "115200"},
      {"unix_timestamp('01/Jan/1970:01:00:00 +0100', 'dd/MMM/yyyy:HH:mm:ss Z')", "0"},
      {"unix_timestamp('1/1/70 12:30 PM GMT', 'M/d/yy h:mm a z')", "45000"},
      {"unix_timestamp('1969-13-01 00:00:00')", "28800"},
      {"unix_timestamp('1970-01-01')", "NULL"},
      {"unix_timestamp(date('1970-01-01'))", "28800"},
  });
}

TEST(Dates, Zones) {
  ExpectAll({
      {"from_utc_timestamp('2012-02-11 04:30:00', 'PST')", "2012-02-10 20:30:00"},
      {"from_utc_timestamp('2012-02-11 04:30:00', '---')", "2012-02-11 04:30:00"},
      {"from_utc_timestamp('2012-02-11-04:30:00', 'UTC')", "2012-02-11 00:00:00"},
      {"to_utc_timestamp('2012-02-11 04:30:00', 'Europe/Moscow')", "2012-02-11 00:30:00"},
      {"current_timestamp()", "2020-07-01 05:00:00.123"},
      {"current_date()", "2020-07-01"},
      {"unix_timestamp()", "1593604800"},
      {"concat(current_user(), '@', current_database())", "ada@sales"},
  });
}

}  // namespace
}  // namespace skep
