// Java's regular expressions and its patterns for dates, numbers and printf, on any text.
#include <deque>
#include <vector>

#include "functions/date_reader.h"
#include "functions/number_pattern.h"
#include "functions/printf_format.h"
#include "functions/regex.h"
#include "fuzz/properties.h"
#include "types/column_writer.h"

namespace skep::fuzz {
namespace {

void CheckMatches(std::string_view pattern, std::string_view text) {
  Regex regex(pattern);
  std::size_t matches = 0;
  for (bool found = regex.Find(text); found; found = regex.FindNext()) {
    Require(++matches <= 2 * text.size() + 1, "the search does not move on");
    Require(regex.Group(0).has_value(), "a match has no text");
    for (int number = 0; number <= regex.group_count(); ++number) {
      const std::string_view group = regex.Group(number).value_or(text);
      Require(group.empty() || (group.begin() >= text.begin() && group.end() <= text.end()),
              "a group lies outside the text");
    }
  }
}

void UseDatePattern(std::string_view pattern, std::string_view text) {
  if (const std::optional<DatePattern> compiled = DatePattern::Compile(pattern)) {
    const TimeZone utc;
    DateReader reader(utc, 0);
    TextBuffer written;
    compiled->Append(written, Int128{reader.Read(*compiled, text).value_or(0)} * 1'000'000'000,
                     utc);
    reader.Read(*compiled, written);
  }
}

void UseNumberPattern(std::string_view pattern) {
  const NumberPattern compiled(pattern);
  for (const double number : {0.0, -0.5, 999.9995, 1e308, 5e-324}) {
    compiled.Format(number);
  }
  compiled.Format(-123'456'789, 4);
}

void UseFormat(std::string_view pattern, std::string_view text) {
  using enum TypeKind;
  std::deque<ColumnBuffer> buffers;
  for (const Type& type : std::vector<Type>{kString, kInt, kDouble, kBigInt}) {
    buffers.emplace_back(type, 1);
  }
  buffers[0].SetValue(0, Value::String(std::string(text)));
  buffers[1].SetValue(0, Value::Integer(-42));
  buffers[2].SetValue(0, Value::Real(999.9995));
  buffers[3].SetValue(0, Value::Integer(1'700'000'000'000));
  std::vector<ColumnView> values;
  std::ranges::transform(buffers, std::back_inserter(values), &ColumnBuffer::View);
  std::string out;
  PrintfFormat(pattern).Append(out, values, 0, TimeZone());
}

}  // namespace

// The input is a pattern, and then after a line break the text for it.
void CheckJavaPatterns(std::string_view input) {
  const std::string lines = WithLineBreaks(input);
  const std::string pattern = lines.substr(0, lines.find('\n'));
  const std::string text = lines.substr(std::min(pattern.size() + 1, lines.size()));
  Accepts([&] { CheckMatches(pattern, text); });
  Accepts([&] { UseDatePattern(pattern, text); });
  Accepts([&] { UseNumberPattern(pattern); });
  Accepts([&] { UseFormat(pattern, text); });
}

}  // namespace skep::fuzz
