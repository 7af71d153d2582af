// Kernels that treat texts differently by their length, on every length.
#include <gtest/gtest.h>

#include "base/strings.h"
#include "functions/calls.h"
#include "functions/digests.h"
#include "functions/kernel.h"
#include "functions/md5_lanes.h"
#include "types/utf8.h"

namespace skep {
namespace {

// Row n has n bytes of ASCII, and every seventh is NULL.
class EveryLength : public testing::Test {
 protected:
  static constexpr std::size_t kRows = kLongestMd5Message + 40;

  static std::string TextOf(std::size_t row) {
    std::string text;
    while (text.size() < row) {
      text += static_cast<char>((row + text.size() * 5) % 128);
    }
    return text;
  }

  template <class Expected>
  static void ExpectEach(std::string_view call, Expected expected) {
    ColumnBuffer texts(TypeKind::kString, kRows);
    for (std::size_t row = 0; row < kRows; ++row) {
      row % 7 == 6 ? texts.SetNull(row) : texts.Set(row, TextOf(row));
    }
    const BoundFunction function = BindText(call);
    ColumnBuffer out(TypeKind::kString, kRows);
    function.kernel(std::vector(function.parameters.size(), texts.View()), kRows, out);
    const ColumnView results = out.View();
    for (std::size_t row = 0; row < kRows; ++row) {
      ASSERT_EQ(results.IsNull(row), row % 7 == 6) << row;
      if (!results.IsNull(row)) {
        const std::string text = expected(TextOf(row));
        ASSERT_EQ(results.Get<Text>(row), text) << row;
        ASSERT_TRUE(results.Get<StringRef>(row) == StringRef(text)) << row;
      }
    }
  }
};

TEST_F(EveryLength, Md5IsOpenSsls) {
  ExpectEach("md5(?'')", [digest = Digest("MD5")](Text text) mutable {
    std::string hex;
    digest.AppendHex(hex, text);
    return hex;
  });
}

TEST_F(EveryLength, CaseChanges) {
  ExpectEach("lower(?'')", ToLower);
  ExpectEach("upper(?'')", ToUpper);
}

TEST_F(EveryLength, Concatenation) {
  ExpectEach("concat(?'', ?'')", [](const std::string& text) { return text + text; });
  ExpectEach("concat_ws(?'', ?'', ?'')",
             [](const std::string& text) { return text + text + text; });
}

TEST(Characters, AreCountedAroundAWideOneAtAnyPlace) {
  for (std::size_t before = 0; before < 35; ++before) {
    for (std::size_t after = 0; after < 20; ++after) {
      const std::string text = std::string(before, 'a') + "€" + std::string(after, 'b');
      ASSERT_FALSE(IsAscii(text));
      ASSERT_EQ(CountCharacters(text), before + 1 + after);
      ASSERT_EQ(FirstCharacters(text, before).size(), before);
      ASSERT_EQ(FirstCharacters(text, before + 1).size(), before + 3);
    }
  }
}

TEST(ShortCuts, GiveWayToTheGeneralRules) {
  ExpectAll({
      {"'2020-13-01'::date", "2021-01-01"},
      {"'2020-02-30'::date", "2020-03-01"},
      {"'2020-01-0:'::date", "NULL"},
      {"'2020-01-011'::date", "NULL"},
      {"'2020-01-02T03:04:05'::timestamp", "2020-01-02 03:04:05"},
      {"'2020-01-02 03:04:5.'::timestamp", "2020-01-02 03:04:05"},
      {"'0001-01-01 23:59:59'::timestamp", "0001-01-01 23:59:59"},
      {"'999999999999999999'::bigint", "999999999999999999"},
      {"'9999999999999999999'::bigint", "NULL"},
      {"from_unixtime(253402329599L, 'dd/MMM/yyyy:HH:mm:ss')", "31/Dec/9999:23:59:59"},
      {"from_unixtime(253402329600L, 'dd/MMM/yyyy:HH:mm:ss')", "01/Jan/10000:00:00:00"},
      {"unix_timestamp('1970-01-02 and more', 'yyyy-MM-dd')", "115200"},
      {"unix_timestamp('1970-01-020', 'yyyy-MM-dd')", "1670400"},
      {"unix_timestamp('1970-01-02E1', 'yyyy-MM-dd')", "1670400"},
      {"unix_timestamp('1969-13-00', 'yyyy-MM-dd')", "-57600"},
      {"unix_timestamp('1970-02-00', 'yyyy-MM-dd')", "2620800"},
      {"unix_timestamp('01fEB1970', 'ddMMMyyyy')", "2707200"},
      {"unix_timestamp('01Fab1970', 'ddMMMyyyy')", "NULL"},
      {"unix_timestamp('1970-01/02', 'yyyy-MM-dd')", "NULL"},
      {"'-99.95'::decimal(4,2)::decimal(3,1)", "NULL"},
      {"'-99.95'::decimal(4,2)::decimal(30,1)", "-100.0"},
      {"'128'::tinyint", "NULL"},
      {"'-9223372036854775808'::bigint::string", "-9223372036854775808"},
      {"round(?'-9999999999999999.95'::decimal(18,2), 1)", "-10000000000000000.0"},
      {"round(?'-0.04'::decimal(18,2), 1)", "0.0"},
      {"round(?'-0.05'::decimal(18,2), 2)", "-0.05"},
      {"split('aaaaa', 'aa')", R"(["","","a"])"},
      {"replace('aaaaa', 'aa', 'b')", "bba"},
      {"parse_url('http://h/?ab=1&a&a==2&a=3', 'QUERY', 'a')", "=2"},
      {"parse_url('http://h/?ab=1&a=', 'QUERY', 'a')", ""},
      {"parse_url('HTTPS://h/', 'PROTOCOL')", "https"},
      {R"(get_json_object('{"a":1,"\u0061":2}', '$.a'))", "2"},
      {R"(get_json_object('{"a":1,"b":[}]}', '$.a'))", "NULL"},
      {R"(get_json_object('{"a":1,}', '$.a'))", "NULL"},
      {R"(get_json_object('{"a":"x\', '$.a'))", "NULL"},
      {R"(get_json_object('{"a":null}', '$.a.b'))", "NULL"},
      {R"(get_json_object('{"a":{},"b":[ ]}', '$.b'))", "[]"},
  });
}

}  // namespace
}  // namespace skep
