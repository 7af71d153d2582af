#include <array>

#include <fmt/format.h>

#include "base/strings.h"
#include "hiveql/print.h"
#include "hiveql/printer.h"

namespace skep {
namespace hiveql {

void Printer::PrintClause(std::string_view keywords, const ast::ExpressionPtr& expression) {
  if (expression) {
    out_ += keywords;
    Print(expression);
  }
}

void Printer::PrintString(std::string_view keywords, const std::optional<std::string>& text) {
  if (text) {
    out_.append(keywords).append(QuoteString(*text));
  }
}

void Printer::PrintRows(const std::vector<std::vector<ast::ExpressionPtr>>& rows) {
  for (const std::vector<ast::ExpressionPtr>& row : rows) {
    out_ += &row == rows.data() ? "" : ", ";
    PrintInParentheses(row);
  }
}

void Printer::PrintAlias(const std::string& alias, const std::vector<std::string>& columns) {
  if (!alias.empty()) {
    out_ += " AS ";
    Print(alias);
  }
  if (!columns.empty()) {
    PrintInParentheses(columns);
  }
}

void Printer::Print(const ast::Query& query) {
  PrintClause("WITH ", query.with);
  out_ += query.with.empty() ? "" : " ";
  std::visit([this](const auto& body) { Print(body); }, query.body);
  PrintClause(" ORDER BY ", query.order_by);
  PrintClause(" DISTRIBUTE BY ", query.distribute_by);
  PrintClause(" SORT BY ", query.sort_by);
  if (query.limit) {
    out_ += fmt::format(" LIMIT {}", query.limit->count);
    out_ += query.limit->offset > 0 ? fmt::format(" OFFSET {}", query.limit->offset) : "";
  }
}

void Printer::Print(const ast::CommonTable& table) {
  Print(table.name);
  PrintAlias("", table.columns);
  out_ += " AS ";
  PrintInParentheses(*table.query);
}

void Printer::Print(const ast::Select& select) {
  out_ += select.distinct ? "SELECT DISTINCT " : "SELECT ";
  if (select.transform) {
    out_ += "TRANSFORM";
    PrintInParentheses(select.items);
    Print(*select.transform);
  } else {
    Print(select.items);
  }
  if (select.from) {
    out_ += " FROM ";
    Print(*select.from);
  }
  PrintClause(" WHERE ", select.where);
  if (select.group_by) {
    Print(*select.group_by);
  }
  PrintClause(" HAVING ", select.having);
  PrintClause(" WINDOW ", select.windows);
  PrintClause(" QUALIFY ", select.qualify);
}

void Printer::Print(const ast::Values& values) {
  out_ += "VALUES ";
  PrintRows(values.rows);
}

void Printer::Print(const ast::SetOperation& operation) {
  constexpr auto kOperators = std::to_array({" UNION ", " INTERSECT ", " EXCEPT "});
  PrintInParentheses(*operation.first);
  for (const ast::SetOperand& operand : operation.rest) {
    out_ += kOperators[static_cast<std::size_t>(operand.op)];
    out_ += operand.all ? "ALL " : "";
    PrintInParentheses(*operand.query);
  }
}

void Printer::Print(const ast::SelectItem& item) {
  Print(item.expression);
  if (item.aliases.size() > 1) {
    out_ += " AS ";
    PrintInParentheses(item.aliases);
  } else {
    PrintClause(" AS ", item.aliases);
  }
}

void Printer::Print(const ast::Transform& transform) {
  if (transform.input_format) {
    Print(*transform.input_format);
  }
  if (!transform.record_writer.empty()) {
    PrintString(" RECORDWRITER ", transform.record_writer);
  }
  PrintString(" USING ", transform.command);
  if (!transform.columns.empty()) {
    out_ += " AS ";
    PrintInParentheses(transform.columns);
  }
  if (transform.output_format) {
    Print(*transform.output_format);
  }
  if (!transform.record_reader.empty()) {
    PrintString(" RECORDREADER ", transform.record_reader);
  }
}

void Printer::Print(const Field& column) {
  Print(column.name);
  out_ += ' ';
  Print(column.type);
}

void Printer::Print(const ast::RowFormat& format) {
  if (!format.serde.empty()) {
    PrintString(" ROW FORMAT SERDE ", format.serde);
    if (!format.serde_properties.empty()) {
      out_ += " WITH SERDEPROPERTIES ";
      PrintInParentheses(format.serde_properties);
    }
    return;
  }
  out_ += " ROW FORMAT DELIMITED";
  PrintString(" FIELDS TERMINATED BY ", format.field_delimiter);
  PrintString(" ESCAPED BY ", format.escape);
  PrintString(" COLLECTION ITEMS TERMINATED BY ", format.collection_delimiter);
  PrintString(" MAP KEYS TERMINATED BY ", format.map_key_delimiter);
  PrintString(" LINES TERMINATED BY ", format.line_delimiter);
  PrintString(" NULL DEFINED AS ", format.null_text);
}

void Printer::Print(const ast::PropertyList::value_type& property) {
  PrintString("", property.first);
  PrintString("=", property.second);
}

void Printer::Print(const ast::GroupBy& group) {
  using Kind = ast::GroupBy::Kind;
  out_ += group.keys.empty() && group.kind == Kind::kPlain ? " GROUP BY ()" : " GROUP BY";
  PrintClause(" ", group.keys);
  if (group.kind == Kind::kSets) {
    out_ += " GROUPING SETS (";
    PrintRows(group.sets);
    out_ += ')';
  } else if (group.kind != Kind::kPlain) {
    out_ += group.kind == Kind::kRollup ? " WITH ROLLUP" : " WITH CUBE";
  }
}

void Printer::Print(const ast::NamedWindow& named) {
  Print(named.name);
  out_ += " AS ";
  PrintInParentheses(named.window);
}

void Printer::Print(const ast::TableRef& table) {
  std::visit([this](const auto& node) { Print(node); }, table.node);
}

void Printer::Print(const ast::NamedTable& table) {
  if (!table.name.database.empty()) {
    Print(table.name.database);
    out_ += '.';
  }
  Print(table.name.table);
  if (!table.name.part.empty()) {
    out_ += '.';
    Print(table.name.part);
  }
  if (!table.properties.empty()) {
    PrintInParentheses(table.properties);
  }
  if (table.moment) {
    out_ += table.moment->is_time ? " FOR SYSTEM_TIME AS OF " : " FOR SYSTEM_VERSION AS OF ";
    PrintInParentheses(table.moment->value);
  }
  if (table.sample) {
    out_ += " TABLESAMPLE ";
    PrintInParentheses(*table.sample);
  }
  PrintAlias(table.alias, {});
}

void Printer::Print(const ast::Sample& sample) {
  switch (sample.kind) {
    case ast::Sample::Kind::kBucket:
      out_ += fmt::format("BUCKET {} OUT OF {}", sample.amount, sample.out_of);
      PrintClause(" ON ", sample.on);
      break;
    case ast::Sample::Kind::kPercent:
      out_ += fmt::format("{} PERCENT", sample.percent);
      break;
    case ast::Sample::Kind::kRows:
      out_ += fmt::format("{} ROWS", sample.amount);
      break;
    case ast::Sample::Kind::kBytes:
      out_ += fmt::format("{}B", sample.amount);
      break;
  }
}

void Printer::Print(const ast::DerivedTable& table) {
  PrintInParentheses(*table.query);
  PrintAlias(table.alias, table.columns);
}

void Printer::Print(const ast::Join& join) {
  constexpr auto kKinds =
      std::to_array({"", " CROSS", " LEFT", " RIGHT", " FULL", " LEFT SEMI", " LEFT ANTI"});
  Print(*join.left);
  out_.append(kKinds[static_cast<std::size_t>(join.kind)]).append(" JOIN ");
  if (std::holds_alternative<ast::Join>(join.right->node)) {
    PrintInParentheses(*join.right);
  } else {
    Print(*join.right);
  }
  PrintClause(" ON ", join.condition);
  if (!join.using_columns.empty()) {
    out_ += " USING ";
    PrintInParentheses(join.using_columns);
  }
}

void Printer::Print(const ast::LateralView& view) {
  if (std::holds_alternative<ast::Join>(view.input->node)) {
    PrintInParentheses(*view.input);
  } else {
    Print(*view.input);
  }
  out_ += view.outer ? " LATERAL VIEW OUTER " : " LATERAL VIEW ";
  PrintFunction(std::get<ast::Call>(view.function->node));
  out_ += ' ';
  Print(view.alias);
  PrintClause(" AS ", view.columns);
}

}  // namespace hiveql

std::string ToSql(const ast::Query& query) {
  hiveql::Printer printer;
  printer.Print(query);
  return printer.Take();
}

}  // namespace skep
