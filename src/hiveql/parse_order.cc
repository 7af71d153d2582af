// Ordering, limits and windows.
#include "base/transformed.h"
#include "hiveql/grammar.h"

namespace skep::hiveql {
namespace {

using Bound = ast::FrameBound::Kind;

// Whether the parentheses here hold a whole list of keys, and not just the start of the first key.
bool AtParenthesizedKeys(const Cursor& in) {
  if (!in.At("(") || AtParenthesizedQuery(in)) {
    return false;
  }
  const std::size_t after = in.AfterParentheses();
  return !AtOperator(in, after) && !in.At(",", after) && !in.At("asc", after) &&
         !in.At("desc", after) && !in.At("nulls", after);
}

ast::SortKey ParseSortKey(Cursor& in) {
  ast::SortKey key{ParseExpression(in)};
  key.ascending = in.Accept("asc") || !in.Accept("desc");
  if (in.Accept("nulls first")) {
    key.nulls_first = true;
  } else if (in.Accept("nulls last")) {
    key.nulls_first = false;
  }
  return key;
}

ast::FrameBound ParseFrameBound(Cursor& in) {
  if (in.Accept("current row")) {
    return {Bound::kCurrentRow};
  }
  const bool unbounded = in.Accept("unbounded");
  const std::int64_t amount = unbounded ? 0 : in.Integer("a number, UNBOUNDED or CURRENT ROW");
  if (in.Accept("preceding")) {
    return {unbounded ? Bound::kUnboundedPreceding : Bound::kPreceding, amount};
  }
  if (!in.Accept("following")) {
    in.FailExpectingChoice();
  }
  return {unbounded ? Bound::kUnboundedFollowing : Bound::kFollowing, amount};
}

std::optional<ast::Frame> AcceptFrame(Cursor& in) {
  const Position position = in.position();
  ast::Frame frame{.rows = in.Accept("rows")};
  if (!frame.rows && !in.Accept("range")) {
    return std::nullopt;
  }
  const bool between = in.Accept("between");
  frame.start = ParseFrameBound(in);
  if (between) {
    in.Expect("and");
    frame.end = ParseFrameBound(in);
  }
  if (frame.start.kind > frame.end.kind || frame.start.kind == Bound::kUnboundedFollowing ||
      frame.end.kind == Bound::kUnboundedPreceding) {
    ThrowSyntax(position, "the window's frame ends before it starts");
  }
  return frame;
}

void ParseWindowOrder(Cursor& in, ast::Window& window) {
  if (in.Accept("cluster by")) {
    window.partition_by = ParseKeys(in);
    window.order_by = Ascending(window.partition_by);
    return;
  }
  // Hive pairs PARTITION BY with ORDER BY, and DISTRIBUTE BY with SORT BY.
  const bool standard = in.At("partition") || in.At("order");
  if (in.Accept(standard ? "partition by" : "distribute by")) {
    window.partition_by = ParseKeys(in);
  }
  if (in.Accept(standard ? "order by" : "sort by")) {
    window.order_by = ParseSortKeys(in);
  }
}

}  // namespace

std::vector<ast::ExpressionPtr> ParseKeys(Cursor& in) {
  return AtParenthesizedKeys(in) ? in.ParenthesizedList(ParseExpression) : in.List(ParseExpression);
}

std::vector<ast::SortKey> ParseSortKeys(Cursor& in) {
  return AtParenthesizedKeys(in) ? in.ParenthesizedList(ParseSortKey) : in.List(ParseSortKey);
}

std::vector<ast::SortKey> Ascending(const std::vector<ast::ExpressionPtr>& keys) {
  return Transformed(keys, [](const ast::ExpressionPtr& key) { return ast::SortKey{key}; });
}

ast::Window ParseWindow(Cursor& in) {
  ast::Window window;
  if (!in.Accept("(")) {
    window.base = in.Name("'(' or the name of a window");
    return window;
  }
  if (in.AtName() && !in.At("by", 1) && !in.At("partition") && !in.At("rows") && !in.At("range")) {
    window.base = in.Name("the name of a window");
  }
  ParseWindowOrder(in, window);
  window.frame = AcceptFrame(in);
  in.Expect(")");
  return window;
}

std::optional<ast::Limit> AcceptLimit(Cursor& in) {
  if (!in.Accept("limit")) {
    return std::nullopt;
  }
  ast::Limit limit{.count = in.Integer("a number of rows")};
  if (in.Accept(",")) {
    limit.offset = std::exchange(limit.count, in.Integer("a number of rows"));
  } else if (in.Accept("offset")) {
    limit.offset = in.Integer("a number of rows");
  }
  return limit;
}

bool AcceptOrdering(Cursor& in, ast::Query& query) {
  const Token& first = in.Peek();
  if (in.Accept("order by")) {
    query.order_by = ParseSortKeys(in);
  }
  const Position position = in.position();
  if (in.Accept("cluster by")) {
    query.distribute_by = ParseKeys(in);
    query.sort_by = Ascending(query.distribute_by);
  } else {
    if (in.Accept("distribute by")) {
      query.distribute_by = ParseKeys(in);
    }
    if (in.Accept("sort by")) {
      query.sort_by = ParseSortKeys(in);
    }
  }
  if (!query.order_by.empty() && !query.sort_by.empty()) {
    ThrowSyntax(position, "a query with ORDER BY cannot also have SORT BY or CLUSTER BY");
  }
  query.limit = AcceptLimit(in);
  return &first != &in.Peek();
}

}  // namespace skep::hiveql
