// Scripts split alike however they arrive, and a query prints as text that means the same.
#include <vector>

#include "fuzz/properties.h"
#include "hiveql/parser.h"
#include "hiveql/print.h"
#include "skep/script.h"

namespace skep::fuzz {
namespace {

std::vector<std::string> SplitInPieces(std::string_view script, std::size_t piece_size) {
  ScriptSplitter splitter;
  std::vector<std::string> statements;
  const auto drain = [&] {
    while (const auto statement = splitter.Next()) {
      statements.push_back(statement->text);
    }
  };
  for (std::size_t offset = 0; offset < script.size(); offset += piece_size) {
    splitter.Append(script.substr(offset, piece_size));
    drain();
  }
  splitter.Finish();
  drain();
  return statements;
}

void CheckPrinting(const ast::Query& query) {
  const std::string text = ToSql(query);
  try {
    Require(ToSql(*ParseQuery(text)) == text, "this reads back as another query: " + text);
  } catch (const Error& error) {
    // The printer adds parentheses, which count as nesting.
    Require(error.code() == ErrorCode::kLimitExceeded, text + ": " + error.what());
  }
}

void CheckStatement(const std::string& text) {
  ast::Statement statement;
  if (!Accepts([&] { statement = ParseStatement(text); })) {
    return;
  }
  if (const auto* query = std::get_if<ast::QueryStatement>(&statement.node)) {
    CheckPrinting(*query->query);
  }
}

std::optional<std::string> LookUpSample(VariableScope /*scope*/, const std::string& name) {
  if (name == "loop") {
    return "${loop}";
  }
  return name.size() == 1 ? std::optional(name + name) : std::nullopt;
}

}  // namespace

void CheckHiveql(std::string_view input) {
  const std::vector<std::string> statements = SplitInPieces(input, input.size());
  Require(statements == SplitInPieces(input, 7), "the split depends on how the text arrives");
  for (const std::string& statement : statements) {
    CheckStatement(statement);
  }
  Accepts([&] { SubstituteVariables(input, LookUpSample); });
  Accepts([&] { ParseType(input); });
}

}  // namespace skep::fuzz
