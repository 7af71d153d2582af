#include <gtest/gtest.h>

#include "functions/calls.h"

namespace skep {
namespace {

TEST(Regex, WordEdgesKnowEveryScript) {
  ExpectAll({
      {R"(rlike('café', 'caf\b'))", "false"},
      {R"(rlike('caf e', 'caf\b'))", "true"},
      {R"(regexp_replace('é_1 漢', '\b', '|'))", "|é_1| |漢|"},
      {"regexp_replace('e\u0301 \u0301', '\\b', '|')", "|e\u0301| \u0301"},
      {R"(regexp_replace('éa', '\B', '|'))", "é|a"},
      {R"(regexp_extract('café', '\w+', 0))", "caf"},
      {R"(regexp_extract('café', '(?U)\w+', 0))", "café"},
  });
}

TEST(Regex, CaseIsFoldedBeyondAsciiOnlyOnRequest) {
  ExpectAll({
      {"rlike('É', '(?i)é')", "false"},
      {"rlike('É', '(?iu)é')", "true"},
      {"rlike('É', '(?iU)[à-ÿ]')", "true"},
      {"rlike('\u212A', '(?i)k')", "false"},
      {"rlike('\u212A', '(?iu)k')", "true"},
      {"rlike('aB', '(?i:A)b')", "false"},
      {"rlike('B', 'x(?i)y|b')", "true"},
      {R"(rlike('a', '(?i)\p{Upper}'))", "false"},
  });
}

TEST(Regex, LineEnds) {
  ExpectAll({
      {"regexp_replace('a\u2028\r\v', '.', '#')", "#\u2028\r#"},
      {"regexp_replace('a\u2028\r\n', '(?d).', '#')", "###\n"},
      {"regexp_replace('a\r\n', '$', '|')", "a|\r\n|"},
      {"regexp_replace('a\r\nb\u0085', '(?m)^', '|')", "|a\r\n|b\u0085"},
      {"regexp_replace('', '(?m)^', '|')", ""},
      {"regexp_replace('a\r\nb\f', '\\R', '|')", "a|b|"},
      {"regexp_replace('a\r\n', '.*\\n', '|')", "a\r|"},
  });
}

TEST(Regex, Escapes) {
  ExpectAll({
      {R"(regexp_extract('abc', '\0141\x62\x{63}', 0))", "abc"},
      {R"(regexp_replace('a😀b', '[\ud800\udc00-\udbff\udfff]', ''))", "ab"},
      {R"(regexp_replace('a😀b', '\ud83d\ude00', ''))", "ab"},
      {R"(regexp_replace('a😀b', '[^\u0000-\uffff]', ''))", "ab"},
      {R"(rlike('a😀b', '[\ud800-\udfff]'))", "true"},
      {R"(regexp_extract('a.*bb', '\Qa.*b\E+', 0))", "a.*bb"},
      {"regexp_extract('ab ', '(?x) a # first\n [b ]+', 0)", "ab"},
      {R"(rlike('aa', '(a)\2'))", "false"},
      {R"(regexp_extract('aa0', '(?<x>a)\10', 0))", "aa0"},
      {R"(rlike('a', '\y'))", "error: Java has no escape \\y"},
      {"rlike('a', 'a{2,1}')", "error: starts no count"},
      {"rlike('a', '*a')", "error: nothing to repeat"},
      {"rlike('a', '(?P<x>a)')", "error: no flag or kind of group"},
  });
}

TEST(Regex, Classes) {
  ExpectAll({
      {R"(regexp_extract('Ab', '\p{javaLowerCase}+', 0))", "b"},
      {R"(regexp_extract('aβ漢', '\p{InGreek}\p{IsHan}', 0))", "β漢"},
      {R"(regexp_extract('a漢', '\p{InCJK_Unified_Ideographs}', 0))", "漢"},
      {R"(regexp_extract('éa', '\p{Alpha}+', 0))", "a"},
      {R"(regexp_extract('éa', '\p{IsAlphabetic}+', 0))", "éa"},
      {"regexp_extract('xal:', '[[:alpha:]]+', 0)", "al:"},
      {"regexp_replace('abc', '[a-c&&b-z&&[^c]]', '-')", "a-c"},
      {"regexp_replace('abc', '[^a[a]]', '-')", "---"},
      {"regexp_replace('a]|~', '[]||~~]', '-')", "a---"},
      {R"(rlike('a', '\p{InNowhere}'))", "error: no class of characters named 'InNowhere'"},
  });
}

TEST(Regex, EmptyMatchesAndLookbehind) {
  ExpectAll({
      {R"(split('abcde', '(?<=\G..)'))", R"(["ab","cd","e"])"},
      {R"(split('a|b', '\|'))", R"(["a","b"])"},
      {"regexp_replace('ab', '|a', '-')", "-a-b-"},
      {R"(regexp_extract('k:  v', '(?<=:\s+)\S', 0))", "v"},
      {"rlike(repeat('a', 70000), '(?<=^a*)b')", "error: cannot look behind"},
  });
}

TEST(Regex, BytesThatAreNotUtf8MatchAsTheReplacementCharacter) {
  ExpectAll({
      {"hex(regexp_extract(string(unhex('61E962E28263')), 'a(.*)c'))", "E962E282"},
      {R"(regexp_replace(string(unhex('61E9806280')), '[^\x00-\x7f]', '-'))", "a-b-"},
  });
}

TEST(Regex, TextToMap) {
  ExpectAll({
      {"str_to_map(NULL::string)", "{}"},
      {"str_to_map('a:1,b:2', NULL::string, NULL::string)", R"({"a":"1","b":"2"})"},
      {"str_to_map(concat(repeat('a:1,b:2,', 50), 'a:3'))", R"({"a":"3","b":"2"})"},
  });
}

}  // namespace
}  // namespace skep
