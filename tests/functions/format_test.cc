#include <gtest/gtest.h>

#include "functions/calls.h"

namespace skep {
namespace {

TEST(Formats, NumberPatterns) {
  ExpectAll({
      {"format_number(1234.5, '0.00E0')", "1.23E3"},
      {"format_number(0.00012345, '##0.##E00')", "123.45E-06"},
      {"format_number(0, '00.0E0')", "00.0E0"},
      {"format_number(-1234.5, '#,##0.00;(#,##0.00)')", "(1,234.50)"},
      {"format_number(-1, '$0')", "-$1"},
      {"format_number(0.1234, '0.0‰')", "123.4‰"},
      {"format_number(0.145D, '0%')", "14%"},
      {"format_number(7, concat(chr(39), '#', chr(39), '0.'))", "#7."},
      {"format_number(0.5, '.##')", ".5"},
      {"format_number(2.5, '0')", "2"},
      {"format_number(1, '0.0.0')", "error: in an order other than"},
      {"format_number(1, '#,')", "error: a ',' with no digit"},
  });
}

TEST(Formats, Printf) {
  ExpectAll({
      {"printf('%a %.1a %A', 0D, 1.999D, -0.75D)", "0x0.0p0 0x1.0p1 -0X1.8P-1"},
      {"printf('%s %s', 1.50, 12345678.9)", "1.5 1.23456789E7"},
      {"printf('%s', 12345678901234567890.5)", "12345678901234567890.5"},
      {"printf('%s', binary('ab'))", "61 62"},
      {"printf('%h %h', 'é', true)", "e9 4cf"},
      {"printf('%+f %(e', double('Infinity'), double('-Infinity'))", "+Infinity (Infinity)"},
      {"printf('%tF %<tT %<TB', 0L)", "1969-12-31 16:00:00 DECEMBER"},
      {"printf('%c', -1)", "error: no character has the code -1"},
      {"printf('%q', 1)", "error: 'q', which is no conversion"},
      {"printf('%<s', 1)", "error: there is no value"},
  });
}

TEST(Formats, TimesAreReadLeniently) {
  ExpectAll({
      {"from_unixtime(unix_timestamp('2024-01-31', 'yyyyMMdd'))", "2023-12-01 00:00:00"},
      {"from_unixtime(unix_timestamp('2024 10 Tue', 'yyyy w E'))", "2024-03-05 00:00:00"},
      {"from_unixtime(unix_timestamp('2024-11 4 Thu', 'yyyy-MM F E'))", "2024-11-28 00:00:00"},
      {"from_unixtime(unix_timestamp('2024-03-15', 'YYYY-MM-dd'))", "2023-12-31 00:00:00"},
      {"from_unixtime(unix_timestamp('40-06-01', 'yy-MM-dd'))", "2040-06-01 00:00:00"},
      {"from_unixtime(unix_timestamp('40-08-01', 'yy-MM-dd'))", "1940-08-01 00:00:00"},
      {"unix_timestamp('2024', '')", "NULL"},
  });
}

TEST(Formats, ZonesAreNamed) {
  ExpectAll({
      {"unix_timestamp('Jan 31 10:11:12 IST 2024', 'MMM dd HH:mm:ss z yyyy')", "1706688672"},
      {"unix_timestamp('1970 India Standard Time', 'yyyy z')", "-19800"},
      {"unix_timestamp('1970 pdt', 'yyyy z')", "25200"},
      {"unix_timestamp('1970 GMT+1:30', 'yyyy Z')", "-5400"},
      {"unix_timestamp('1970 +01:00', 'yyyy Z')", "NULL"},
      {"unix_timestamp('1970 +01:30', 'yyyy X')", "-3600"},
      {"date_format('2024-01-01', 'zzzz')", "Coordinated Universal Time"},
      {"from_unixtime(1593604800, 'zzzz')", "Pacific Daylight Time"},
      {"date_format('2024-01-01', 'XXXX')", "NULL"},
      {"from_utc_timestamp('1900-01-01 00:00:00', 'EST')", "1899-12-31 19:00:00"},
  });
}

TEST(Formats, Charsets) {
  ExpectAll({
      {"decode(unhex('c4e3'), 'GBK')", "你"},
      {"hex(encode('€Ж', 'Cp1251'))", "88C6"},
      {"hex(encode('a', 'UTF-32'))", "00000061"},
      {"hex(encode('', 'UTF-16'))", ""},
      {"decode(unhex('0000FEFF00000041'), 'UTF-32')", "A"},
      {"hex(encode('é', ?'US-ASCII'))", "3F"},
      {"decode(unhex('E9'), ?'US-ASCII')", "\uFFFD"},
      {"decode(unhex('E9'), 'US-ASCII')", "error: not valid US-ASCII"},
  });
}

}  // namespace
}  // namespace skep
