// DESCRIBE FUNCTION.

#include <string>
#include <vector>

#include <fmt/format.h>

#include "base/strings.h"
#include "commands/show/commands.h"
#include "functions/registry.h"

namespace skep {
namespace {

std::string DescribeUserFunction(const std::string& name, const plan::UserFunction& function) {
  if (!function.body) {
    return fmt::format("{} - The Java class {}, which Skep cannot call.", name,
                       function.java_class);
  }
  return fmt::format("{}({}) - A macro.", name, Join(FieldNames(function.parameters), ", "));
}

}  // namespace

Rows Run(Statement& statement, const ast::DescribeFunction& describe) {
  const std::string name = ToLower(describe.name);
  const plan::UserFunctions& defined = *statement.planning.user_functions;
  if (const auto found = defined.find(name); found != defined.end()) {
    return TextColumn("tab_name", {DescribeUserFunction(name, *found->second)});
  }
  const FunctionEntry* function = FindFunction(name);
  if (function == nullptr) {
    return TextColumn("tab_name", {fmt::format("Function '{}' does not exist.", describe.name)});
  }
  std::vector<std::string> lines = {fmt::format("{} - {}", function->usage, function->help)};
  if (describe.extended) {
    std::vector<std::string> synonyms;
    for (const FunctionEntry& other : AllFunctions()) {
      if (other.usage == function->usage && &other != function) {
        synonyms.emplace_back(other.name);
      }
    }
    if (!synonyms.empty()) {
      lines.push_back("Synonyms: " + Join(synonyms, ", "));
    }
    lines.emplace_back("Function type:BUILTIN");
  }
  return TextColumn("tab_name", lines);
}

}  // namespace skep
