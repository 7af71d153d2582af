#include <gtest/gtest.h>

#include "functions/calls.h"

namespace skep {
namespace {

TEST(Text, CutsAndJoinsByCharacter) {
  ExpectAll({
      {"length('玩a')", "2"},
      {"length(binary('玩a'))", "4"},
      {"length('a'::char(5))", "1"},
      {"concat('a', 1, 1.5D)", "a11.5"},
      {"concat('a', NULL)", "NULL"},
      {"concat('a'::char(2), 'b'::varchar(3))", "ab", "varchar(5)"},
      {"concat_ws('-', 'a', NULL, array('b', 'c'), '')", "a-b-c-"},
      {"concat_ws('-', 'a', array())", "a-"},
      {"substr('abc 玩玩玩 abc', 5, 3)", "玩玩玩"},
      {"substr('ABC', 0, 2)", "AB"},
      {"substr('ABC', -2)", "BC"},
      {"substr('ABC', -4)", ""},
      {"substr('ABC', 2147483647, 2147483647)", ""},
      {"substr(binary('ABC'), -1)", "C", "binary"},
      {"substring_index('www.apache.org', '.', 2)", "www.apache"},
      {"substring_index('www.apache.org', '.', -1)", "org"},
      {"substring_index('.a', '.', -2)", ".a"},
      {"lpad('hi', 6, '123')", "1231hi"},
      {"lpad('hi', 1, '?')", "h"},
      {"rpad('é', 3, '玩')", "é玩玩"},
      {"rpad('a', 3, '')", "NULL"},
      {"rpad('abc', 2, '')", "NULL"},
      {"trim('  a\t ')", "a\t"},
      {"ltrim('  ')", ""},
      {"repeat('ab', 2)", "abab"},
      {"repeat('ab', 2000000000)", "error: longer than 2 GB"},
      {"space(-1)", ""},
      {"reverse('a玩é')", "é玩a"},
      {"elt(2, 'a', 'b')", "b"},
      {"elt(3, 'a', 'b')", "NULL"},
      {"elt(2.5, 'a', 'b')", "b"},
  });
}

TEST(Text, EditsAndSearches) {
  ExpectAll({
      {"upper('straße é')", "STRASSE É"},
      {"lower('ÀB'::varchar(4))", "àb", "varchar(4)"},
      {"upper('ﬁᾀა')", "FIἈΙა"},
      {"lower('ΑΣ Σ ΑΣΑ İ')", "ας σ ασα i\u0307"},
      {"initcap('tHE é-b c')", "The É-b C"},
      {"initcap('ßA ǄA')", "ßa ǅa"},
      {"replace('aaa', 'aa', 'b')", "ba"},
      {"replace('aé', '', '-')", "-a-é-"},
      {"translate('abcdé', 'éab', '12')", "2cd1"},
      {"instr('玩abc', 'b')", "3"},
      {"locate('abc', 'abcabc', 2)", "4"},
      {"locate('a', 'a', NULL)", "0"},
      {"locate('a', 'aaa', 2.5D)", "2"},
      {"locate('', 'abc', 3)", "1"},
      {"find_in_set('b', 'ab,b')", "2"},
      {"find_in_set('a,b', 'a,b')", "0"},
      {"ascii('')", "0"},
      {"chr(321)", "A"},
      {"chr(65.9)", "A"},
      {"chr(32833)", ""},
      {"levenshtein('kitten', 'sitting')", "3"},
      {"soundex('Ashcraft')", "A261"},
      {"soundex('Pfister')", "P236"},
      {"sentences('Hello there! It is ill-formed.')",
       R"([["Hello","there"],["It","is","ill-formed"]])"},
      {"sentences('on 2024-01-31 pay 1,000')", R"([["on","2024","01","31","pay","1,000"]])"},
      {"mask('Ab-1')", "Xx-n"},
      {"mask('Ab-1', 42, -1)", "*b-n"},
      {"mask('Ab-1', 'X', '-1')", "X--n"},
      {"mask_first_n('abcde', '')", "xxxxe"},
      {"mask_show_last_n('1234-5678')", "nnnn-5678"},
      {"mask_last_n(12345, 4, -1, -1, -1, -1, '5')", "15555"},
      {"mask(date('2016-04-20'), -1, -1, -1, -1, -1, 1, 0, -1)", "2016-01-01"},
  });
}

TEST(Text, KeepsBytesThatAreNotUtf8) {
  ExpectAll({
      {"hex(upper(string(unhex('61FF62C3'))))", "41FF42C3"},
      {"hex(reverse(string(unhex('61FF'))))", "FF61"},
      {"hex(trim(string(unhex('20802020'))))", "80"},
      {"hex(regexp_replace(string(unhex('61FF61')), 'a', 'b'))", "62FF62"},
      {"like(string(unhex('FF61')), '_a')", "true"},
  });
}

TEST(Text, Like) {
  ExpectAll({
      {"like('abc', 'abc')", "true"},
      {"like('abcd', 'abc')", "false"},
      {"like('abc', 'a%')", "true"},
      {"like('abc', ?'%b%')", "true"},
      {"like('a', 'a%a')", "false"},
      {"like('', '%')", "true"},
      {"like('', '%_')", "false"},
      {"like('a玩c', 'a_c')", "true"},
      {"like('xaxab玩c', '%a__c')", "true"},
      {"like('abxacdb', '%a_d%b')", "true"},
      {"like('ab', '%_b_%')", "false"},
      {"like('a%', 'a\\%')", "true"},
      {"like('ab', 'a\\_')", "false"},
      {"like('a\\b', 'a\\b')", "true"},
      {"like('a', NULL)", "NULL"},
  });
}

TEST(Text, RegularExpressions) {
  ExpectAll({
      {"rlike('foobar', 'o+b')", "true"},
      {"rlike('abc', '')", "false"},
      {"rlike('é', '^.$')", "true"},
      {"rlike('é1', ?'^\\u00e9[\\p{Digit}]\\p{Alpha}?$')", "true"},
      {"rlike('e', '[a-z&&[^aeiou]]')", "false"},
      {"rlike(repeat('ab', 100000), '^(a|b)*$')", "true"},
      {"rlike('b', '^[a[bc]]$')", "true"},
      {"rlike('a-b.c', '^[\\w-.]+$')", "true"},
      {"rlike('[', '^[\\[]$')", "true"},
      {"rlike('a', '(')", "error: bad regular expression"},
      {"regexp_replace('foobar', '(o+)(x)?', '<$1$2\\$>')", "f<oo$>bar"},
      {"regexp_replace('aé', '', '-')", "-a-é-"},
      {"regexp_replace('a', '(?<x>a)', '${x}$10')", "aa0"},
      {"regexp_replace('a', 'a', '$1')", "error: names no group"},
      {"regexp_extract('foothebar', 'foo(.*?)(bar)', 2)", "bar"},
      {"regexp_extract('x', '(y)')", ""},
      {"regexp_extract('x', 'x')", "error: no group 1"},
      {"split('a,,b,', ',')", R"(["a","","b",""])"},
      {"split('a1b22', '[0-9]+')", R"(["a","b",""])"},
      {"split('', ',')", R"([""])"},
      {"str_to_map('a:1,b,c:2:3,a:4')", R"({"a":"4","b":null,"c":"2:3"})"},
  });
}

TEST(Text, Json) {
  ExpectAll({
      {R"(get_json_object('{"a":{"b":"x\n\u00e9"}}', '$.a.b'))", "x\né"},
      {R"(get_json_object('{ "a" : [1.50, true, {"b":null}] }', '$.a'))",
       R"([1.5,true,{"b":null}])"},
      {R"(get_json_object('{"a":[[1,2],[3]]}', '$.a[0][1]'))", "2"},
      {R"(get_json_object('{"a":[[1,2],[3]]}', '$.a[*][0]'))", "[1,3]"},
      {R"(get_json_object('{"a":[{"b":1},{"c":2},{"b":[3]}]}', '$.a.b'))", "[1,3]"},
      {R"(get_json_object('{"a":[{"b":1},{"b":2}]}', '$.a[*].b[1]'))", "2"},
      {R"(get_json_object('[{"a":1}]', '$[0].a'))", "1"},
      {"get_json_object('[1,2]', '$.[1]')", "2"},
      {"get_json_object('[1,2]', '$')", "[1,2]"},
      {R"(get_json_object('[{"a":1}]', '$.a'))", "NULL"},
      {R"(get_json_object('{"a":1,"a":2}', '$.a'))", "2"},
      {R"(get_json_object('{"a":null}', '$.a'))", "NULL"},
      {R"(get_json_object('{"a":1}', '$.a[0]'))", "NULL"},
      {R"(get_json_object('{"a":1}', '$.a['))", "NULL"},
      {R"(get_json_object('{"a":1,}', '$.a'))", "NULL"},
      {R"(get_json_object('{"a":"1\', '$.a'))", "NULL"},
      {"get_json_object(repeat('[', 100000), '$[0]')", "NULL"},
  });
}

TEST(Text, Xml) {
  ExpectAll({
      {R"(xpath('<a><b id="1">x</b><b>y &amp; z</b></a>', 'a/b/text() | //@id | a'))",
       R"(["1","x","y & z"])"},
      {"xpath_string('<a><b>bb</b> <c>cc</c></a>', 'a')", "bb cc"},
      {"xpath_boolean('<a><b/></a>', 'a/c')", "false"},
      {"xpath_int('<a><b>2000000000</b></a>', 'a/b * 2')", "2147483647"},
      {"xpath_double('<a>x</a>', 'a')", "NaN"},
      {R"(xpath_string('<n:a xmlns:n="u"><n:b n:c="1"/></n:a>', 'a/b/@c'))", "1"},
      {R"(xpath_string('<n:div xmlns:n="u">1</n:div>', 'div div 3'))", "0.3333333333333333"},
      {"xpath_string('<a>x<![CDATA[<]]>z</a>', 'a/text()')", "x<z"},
      {"xpath_string('<a>é你x</a>', 'substring(a, string-length(a) - 1, 1)')", "你"},
      {R"(xpath_string('<!DOCTYPE a [<!ENTITY e "v">]><a>&e;</a>', 'a'))", "error: entities"},
      {"xpath_string('', 'a')", "NULL"},
      {"xpath('', 'a')", "[]"},
      {"xpath('<a>', 'a')", "error: bad XML"},
      {"xpath('<a/>', 'a[')", "error: bad path"},
      {"xpath('<a/>', '1')", "error: must select nodes"},
  });
}

TEST(Text, Urls) {
  ExpectAll({
      {"parse_url('http://me@example.com:80/a/b?k1=v1&k2=v2#top', 'HOST')", "example.com"},
      {"parse_url('http://me@example.com:80/a/b?k1=v1&k2=v2#top', 'FILE')", "/a/b?k1=v1&k2=v2"},
      {"parse_url('http://me@example.com:80/a/b?k1=v1&k2=v2#top', 'QUERY', 'k2')", "v2"},
      {"parse_url('http://me@example.com:80/a', 'AUTHORITY')", "me@example.com:80"},
      {"parse_url('http://example.com', 'REF')", "NULL"},
      {"parse_url('example.com', 'HOST')", "NULL"},
      {"parse_url('http://[::1]:80/', 'HOST')", "[::1]"},
      {"parse_url('http://a:99999999999/', 'HOST')", "NULL"},
  });
}

TEST(Text, JavaMethods) {
  ExpectAll({
      {"reflect('java.lang.String', 'valueOf', true)", "true"},
      {"reflect('java.lang.String', 'valueOf', NULL::int)", "null"},
      {"reflect('java.lang.Math', 'max', double('-0.0'), 0D)", "0.0"},
      {"reflect('java.lang.Math', 'min', 0D, double('-0.0'))", "-0.0"},
      {"reflect('java.lang.Math', 'min', 1D, double('NaN'))", "NaN"},
      {"reflect('java.net.URLEncoder', 'encode', 'a 丂', 'GBK')", "a+%81%40"},
      {"reflect('java.net.URLDecoder', 'decode', 'a+%C4%E3', 'GBK')", "a 你"},
  });
}

TEST(Text, EncodingsAndDigests) {
  ExpectAll({
      {"unhex('4D7953514C')", "MySQL"},
      {"hex(unhex('f0A'))", "0F0A"},
      {"unhex('G')", "NULL"},
      {"base64(binary('foob'))", "Zm9vYg=="},
      {"unbase64('Zm9v!Yg==')", "foob"},
      {"hex(encode('a😀', 'UTF-16'))", "FEFF0061D83DDE00"},
      {"decode(unhex('61003DD800DE'), 'utf-16le')", "a😀"},
      {"decode(unhex('E9'), 'ISO-8859-1')", "é"},
      {"hex(decode(unhex('61EC62'), 'windows-1258'))", "61CC8162"},  // The accent stays apart.
      {"encode('é', 'US-ASCII')", "error: has no character U+00E9"},
      {"encode('a', 'EBCDIC')", "error: no character set 'EBCDIC'"},
      {"crc32('123456789')", "3421780262"},
      {"md5('abc')", "900150983cd24fb0d6963f7d28e17f72"},
      {"sha1('abc')", "a9993e364706816aba3e25717850c26c9cd0d89d"},
      {"sha2('abc', 224)", "23097d223405d8228642a477bda255b32aadbce4bda0b3f7e36c9da7"},
      {"sha2('abc', 100)", "NULL"},
      {"base64(aes_encrypt('ABC', '1234567890123456'))", "y6Ss+zCYObpCbgfWfyNWTw=="},
      {"aes_decrypt(unbase64('y6Ss+zCYObpCbgfWfyNWTw=='), '1234567890123456')", "ABC"},
      {"aes_encrypt('ABC', 'short')", "NULL"},
      {"rlike(uuid(), '^[0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}$')",
       "true"},
  });
}

}  // namespace
}  // namespace skep
