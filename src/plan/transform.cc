#include "plan/transform.h"

#include <algorithm>

#include <fmt/format.h>

#include "functions/kernel.h"
#include "layout/storage_formats.h"
#include "plan/row_format.h"
#include "types/value_text.h"

namespace skep::plan {
namespace {

// As in Hive, no shell sees the command: spaces split it, and quotes group.
std::vector<std::string> SplitCommand(const std::string& command) {
  std::vector<std::string> words;
  bool in_word = false;
  char quote = 0;
  for (const char c : command) {
    if (c == ' ' && quote == 0) {
      in_word = false;
      continue;
    }
    if (!std::exchange(in_word, true)) {
      words.emplace_back();
    }
    if (quote == 0 && (c == '\'' || c == '"')) {
      quote = c;
    } else if (quote != 0 && c == quote) {
      quote = 0;
    } else {
      words.back() += c;
    }
  }
  if (words.empty() || command.find('\0') != std::string::npos) {
    throw Error(ErrorCode::kInvalid, "USING needs a command");
  }
  return words;
}

ExprPtr ToText(std::string name, ExprPtr value, Kernel kernel) {
  BoundFunction function{
      std::move(name), {value->type}, TypeKind::kString, Form::kKernel, std::move(kernel)};
  return MakeCall(std::move(function), {std::move(value)});
}

ExprPtr ToJson(ExprPtr value, const TimeZone& zone) {
  const auto print = [zone](Columns arguments, std::size_t row, ColumnWriter& out) {
    std::string text;
    AppendDisplayText(text, arguments[0], row, zone);
    out.Set(row, text);
  };
  return ToText("json", std::move(value), EachValidRow(print));
}

// What hive.transform.escape.input protects, and the letter that follows the backslash for each.
constexpr std::string_view kProtectedBytes = "\\\n\r\t";
constexpr std::string_view kProtectedLetters = "\\nrt";

void EscapeForScript(std::string& out, std::string_view text) {
  for (const char c : text) {
    const std::size_t index = kProtectedBytes.find(c);
    out += index == std::string_view::npos ? std::string{c}
                                           : std::string{'\\', kProtectedLetters[index]};
  }
}

void UnescapeFromScript(std::string& out, std::string_view text) {
  for (std::size_t i = 0; i < text.size(); ++i) {
    const bool escape = text[i] == '\\' && i + 1 < text.size();
    const std::size_t index = escape ? kProtectedLetters.find(text[i + 1]) : std::string_view::npos;
    out += index == std::string_view::npos ? text[i] : kProtectedBytes[index];
    i += index == std::string_view::npos ? 0 : 1;
  }
}

Storage ScriptStorage(const std::vector<Column>& columns,
                      const std::optional<ast::RowFormat>& format) {
  Storage storage;
  SetStoredAs(storage, "textfile");
  for (const Column& column : columns) {
    storage.columns.push_back({column.name, column.type});
  }
  ApplyRowFormat(storage, format.value_or(ast::RowFormat{.field_delimiter = "\t"}));
  return storage;
}

void CheckRecordClass(const std::string& name, std::string_view usual) {
  if (!name.empty() && name != fmt::format("org.apache.hadoop.hive.ql.exec.{}", usual)) {
    throw Error(ErrorCode::kUnsupported, name + " is not supported",
                "A script reads and writes lines of text.");
  }
}

void RefuseCorrelation(const PlanPtr& plan, const std::vector<Column>& fed, const Scope* outer) {
  ColumnSet used = IdsOf(fed);
  CollectColumns(*MakeSubquery({Subquery::Kind::kExists, plan}, {}), used);
  if (outer != nullptr && outer->Owner(used) != nullptr) {
    throw Error(ErrorCode::kUnsupportedSubquery,
                "a script's input cannot use a column of the outer query");
  }
}

std::vector<Column> ScriptColumns(Analyzer& analyzer, std::vector<Field> fields) {
  if (fields.empty()) {
    fields = {{"key", TypeKind::kString}, {"value", TypeKind::kString}};
  }
  std::vector<Column> columns;
  for (const Field& field : fields) {
    if (std::ranges::count(columns, field.name, &Column::name) > 0) {
      throw Error(ErrorCode::kDuplicateColumn,
                  fmt::format("the script's column '{}' is named twice", field.name));
    }
    columns.push_back(analyzer.NewColumn(field.type, field.name));
  }
  return columns;
}

}  // namespace

Query AddScript(Analyzer& analyzer, Query input, const ast::Transform& transform,
                const Scope* outer) {
  const Context& context = analyzer.context();
  if (context.functions.require_reach) {
    throw Error(ErrorCode::kInvalid, "a remote session cannot run TRANSFORM",
                "Run the statement with skep on the server's machine.");
  }
  analyzer.RequireTrust("run TRANSFORM");
  CheckRecordClass(transform.record_writer, "TextRecordWriter");
  CheckRecordClass(transform.record_reader, "TextRecordReader");
  const bool escapes = context.settings.Flag("hive.transform.escape.input");

  Script script{transform.command, SplitCommand(transform.command), context.functions.files};
  std::vector<Computed> prepared;
  for (const Column& column : input.columns) {
    ExprPtr value = MakeColumn(column);
    if (column.type.IsNested() && !transform.input_format) {
      value = ToJson(value, context.functions.zone);
    }
    if (column.type == TypeKind::kVoid) {
      value = Coerce(value, TypeKind::kString, context.functions);
    } else if (escapes && value->type.IsText()) {
      value = ToText("escape", value, Strict(EscapeForScript));
    }
    script.columns.push_back(analyzer.Materialize(value, column.name, prepared));
  }
  const PlanPtr rows = AddProject(std::move(input.plan), std::move(prepared));
  RefuseCorrelation(rows, script.columns, outer);

  const std::vector<Column> printed = ScriptColumns(analyzer, transform.columns);
  script.input = ScriptStorage(script.columns, transform.input_format);
  script.output = ScriptStorage(printed, transform.output_format);
  if (transform.columns.empty()) {
    script.output.serde_properties["serialization.last.column.takes.rest"] = "true";
  }
  Query result;
  std::vector<Computed> unescaped;
  for (const Column& column : printed) {
    ExprPtr value = MakeColumn(column);
    if (escapes && column.type.IsText()) {
      value = Coerce(ToText("unescape", value, Strict(UnescapeFromScript)), column.type,
                     context.functions);
    }
    result.columns.push_back(analyzer.Materialize(value, column.name, unescaped));
    result.headings.push_back(column.name);
  }
  result.plan = AddProject(MakePlan(std::move(script), {rows}, printed), std::move(unescaped));
  return result;
}

}  // namespace skep::plan
