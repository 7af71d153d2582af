#include <map>

#include <gtest/gtest.h>

#include "skep/error.h"
#include "skep/script.h"

namespace skep {
namespace {

std::string Substitute(std::string_view text, int max_depth = 40) {
  const std::map<std::pair<VariableScope, std::string>, std::string> values = {
      {{VariableScope::kHiveVar, "x"}, "var"},
      {{VariableScope::kHiveConf, "x"}, "conf"},
      {{VariableScope::kEnv, "x"}, "env"},
      {{VariableScope::kSystem, "x"}, "system"},
      {{VariableScope::kHiveConf, "setting"}, "on"},
      {{VariableScope::kHiveVar, "name"}, "x"},
      {{VariableScope::kHiveVar, "indirect"}, "<${x}>"},
      {{VariableScope::kHiveVar, "loop"}, "${loop}"},
      {{VariableScope::kHiveVar, "grow"}, std::string(1 << 20, '.') + "${grow}${grow}"},
  };
  const auto lookup = [&](VariableScope scope, const std::string& name) {
    const auto found = values.find({scope, name});
    return found == values.end() ? std::nullopt : std::optional(found->second);
  };
  return SubstituteVariables(text, lookup, max_depth);
}

TEST(Variables, EachPrefixHasItsOwnNames) {
  EXPECT_EQ(Substitute("${x} '${hivevar:x}' ${hiveconf:x}${env:x} ${system:x}"),
            "var 'var' confenv system");
}

TEST(Variables, WhatIsNotAKnownReferenceIsLeftAlone) {
  for (const char* text : {"${unknown}", "${setting}", "${X}", "${ x}", "${}", "$x", "${x", "${"}) {
    EXPECT_EQ(Substitute(text), text);
  }
  EXPECT_EQ(Substitute("${unknown}$${x}"), "${unknown}$var");
}

TEST(Variables, NamesAndValuesMayHoldReferences) {
  EXPECT_EQ(Substitute("${hiveconf:${name}}"), "conf");
  EXPECT_EQ(Substitute("${indirect}", 2), "<var>");
  EXPECT_THROW(Substitute("${indirect}", 1), Error);
}

TEST(Variables, SelfReferenceIsStopped) {
  EXPECT_THROW(Substitute("${loop}"), Error);
  EXPECT_THROW(Substitute("${grow}"), Error);
}

}  // namespace
}  // namespace skep
