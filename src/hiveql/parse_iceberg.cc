// The clauses and ALTER TABLE's actions that are for Iceberg tables.
#include <array>

#include <fmt/format.h>

#include "hiveql/grammar.h"

namespace skep::hiveql {
namespace {

using Procedure = ast::alter::Execute::Procedure;

std::string ParseSourceColumn(Cursor& in) {
  std::string name = ParseColumnName(in);
  while (in.Accept(".")) {
    name += "." + in.AnyName("a field's name");
  }
  return name;
}

ast::PartitionTerm ParsePartitionTerm(Cursor& in) {
  ast::PartitionTerm term{.transform = "identity", .position = in.position()};
  if (!in.At("(", 1)) {
    term.column = ParseSourceColumn(in);
    return term;
  }
  term.transform = in.AnyName("a transform");
  in.Expect("(");
  if (term.transform == "bucket" || term.transform == "truncate") {
    const Position position = in.position();
    const std::int64_t width = in.Integer("a number, and then a column", INT32_MAX);
    if (width == 0) {
      ThrowSyntax(position, term.transform + " needs a number above 0");
    }
    term.transform += fmt::format("[{}]", width);
    in.Expect(",");
  } else {
    term.transform.resize(term.transform.size() - (term.transform.ends_with('s') ? 1 : 0));
    constexpr std::array kKnown = {"year", "month", "day", "hour", "identity", "void"};
    if (std::ranges::count(kKnown, term.transform) == 0) {
      ThrowSyntax(term.position, "there is no partition transform called " + term.transform,
                  "There are year, month, day, hour, bucket and truncate.");
    }
  }
  term.column = ParseSourceColumn(in);
  in.Expect(")");
  return term;
}

// In milliseconds.
std::int64_t ParseDuration(Cursor& in) {
  constexpr auto kUnits = std::to_array<std::pair<const char*, std::int64_t>>({{"days", 86'400},
                                                                               {"day", 86'400},
                                                                               {"hours", 3600},
                                                                               {"hour", 3600},
                                                                               {"minutes", 60},
                                                                               {"minute", 60}});
  const Position position = in.position();
  const std::int64_t count = in.Integer("a number of days, hours or minutes", INT32_MAX);
  if (count == 0) {
    ThrowSyntax(position, "the time to retain must be above 0");
  }
  for (const auto& [word, seconds] : kUnits) {
    if (in.Accept(word)) {
      return count * seconds * 1000;
    }
  }
  in.FailExpectingChoice();
}

std::int64_t ParseSnapshotCount(Cursor& in) {
  const Position position = in.position();
  const std::int64_t count = in.Integer("a number of snapshots", INT32_MAX);
  if (count == 0) {
    ThrowSyntax(position, "at least one snapshot must be kept");
  }
  return count;
}

ast::alter::CreateReference ParseCreateReference(Cursor& in, bool is_branch, bool replace) {
  ast::alter::CreateReference create{
      .is_branch = is_branch, .replace = replace, .if_not_exists = in.Accept("if not exists")};
  create.name = in.AnyName("a name");
  if (const Position position = in.position(); in.Accept("for tag as of")) {
    create.moment = {
        false, MakeExpression(ast::Literal{Value::String(in.AnyName("a tag")), TypeKind::kString},
                              position)};
  } else {
    create.moment = AcceptMoment(in);
  }
  if (in.Accept("retain")) {
    create.max_age = ParseDuration(in);
  }
  if (is_branch && in.Accept("with snapshot retention")) {
    create.min_snapshots = ParseSnapshotCount(in);
    in.Expect("snapshots");
    create.max_snapshot_age = in.AtEnd() ? std::nullopt : std::optional(ParseDuration(in));
  }
  return create;
}

ast::alter::Execute ParseExpiry(Cursor& in) {
  ast::alter::Execute execute{Procedure::kExpireSnapshots};
  if (in.Accept("retain last")) {
    execute.keep_last = ParseSnapshotCount(in);
  } else if (in.Accept("between")) {
    execute.arguments.push_back(ParseComparand(in));
    in.Expect("and");
    execute.arguments.push_back(ParseComparand(in));
  } else if (!in.Accept("( )") && !in.AtEnd()) {
    execute.arguments.push_back(ParseComparand(in));
  }
  return execute;
}

ast::alter::Execute ParseExecute(Cursor& in) {
  for (const auto& [phrase, procedure] : {std::pair("rollback", Procedure::kRollback),
                                          {"set_current_snapshot", Procedure::kSetCurrentSnapshot},
                                          {"cherry - pick", Procedure::kCherryPick}}) {
    if (in.Accept(phrase)) {
      return {procedure, {ParseComparand(in)}};
    }
  }
  if (in.Accept("expire_snapshots")) {
    return ParseExpiry(in);
  }
  if (in.Accept("delete orphan - files")) {
    return {Procedure::kDeleteOrphans, in.Accept("older than") ? std::vector{ParseComparand(in)}
                                                               : std::vector<ast::ExpressionPtr>()};
  }
  if (!in.Accept("fast - forward")) {
    in.FailExpectingChoice();
  }
  // Side by side, two strings would otherwise be read as one.
  ast::alter::Execute execute{Procedure::kFastForward};
  while (execute.branches.empty() || (execute.branches.size() < 2 && !in.AtEnd())) {
    if (!in.At(TokenKind::kString)) {
      in.Fail("a branch's name in quotes");
    }
    const std::string_view quoted = in.Take().text;
    execute.branches.emplace_back(quoted.substr(1, quoted.size() - 2));
  }
  return execute;
}

}  // namespace

ast::TableName ParseTableOrPart(Cursor& in) {
  ast::TableName name = ParseTableName(in);
  if (in.Accept(".")) {
    name.part = in.AnyName("a branch, tag or metadata table");
  }
  return name;
}

std::optional<ast::Moment> AcceptMoment(Cursor& in) {
  const bool is_time = in.At("for system_time");
  if (!is_time && !in.At("for system_version")) {
    return std::nullopt;
  }
  in.Skip(2);
  in.Expect("as of");
  return ast::Moment{is_time, ParseComparand(in)};
}

std::vector<ast::PartitionTerm> ParsePartitionTerms(Cursor& in) {
  return in.Accept("( )") ? std::vector<ast::PartitionTerm>()
                          : in.ParenthesizedList(ParsePartitionTerm);
}

std::optional<ast::alter::Action> AcceptIcebergAction(Cursor& in) {
  if (in.Accept("set partition spec")) {
    return ast::alter::SetPartitionSpec{ParsePartitionTerms(in)};
  }
  if (in.Accept("convert to iceberg")) {
    return ast::alter::ConvertToIceberg{PropertiesAfter(in, "tblproperties")};
  }
  if (in.Accept("execute")) {
    return ParseExecute(in);
  }
  if (in.At("drop branch") || in.At("drop tag")) {
    const bool is_branch = in.At("drop branch");
    in.Skip(2);
    const bool if_exists = in.Accept("if exists");
    return ast::alter::DropReference{in.AnyName("a name"), is_branch, if_exists};
  }
  if (!in.Accept("create")) {
    return std::nullopt;
  }
  const bool replace = in.Accept("or replace");
  const bool is_branch = in.Accept("branch");
  if (!is_branch && !in.Accept("tag")) {
    in.FailExpectingChoice();
  }
  return ParseCreateReference(in, is_branch, replace);
}

}  // namespace skep::hiveql
