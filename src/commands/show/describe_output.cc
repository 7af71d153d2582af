#include "commands/show/describe_output.h"

#include <array>

#include <fmt/format.h>

#include "base/strings.h"

namespace skep {
namespace {

std::string Padded(std::string_view text) {
  return fmt::format("{:<20}", text);
}

}  // namespace

std::string DescribeOutput::Escaped(std::string_view text) {
  std::string escaped;
  for (const char c : text) {
    const std::string quoted = QuoteString({&c, 1});
    escaped += c == '\'' ? "'" : quoted.substr(1, quoted.size() - 2);
  }
  return escaped;
}

void DescribeOutput::Header() {
  Line("# col_name", "data_type", Padded("comment"));
}

void DescribeOutput::Columns(const std::vector<Field>& columns) {
  for (const Field& column : columns) {
    std::string name = column.name;
    std::string type = column.type.ToString();
    for (const std::string& line : Split(column.comment, '\n')) {
      Line(std::exchange(name, ""), std::exchange(type, ""), Padded(Escaped(line)));
    }
  }
}

void DescribeOutput::Section(const std::string& title, const std::string& text) {
  Blank();
  rows_.push_back({title, text, " "});
}

void DescribeOutput::Line(const std::string& name, const std::string& value,
                          const std::string& third) {
  rows_.push_back({Padded(name), Padded(value), third});
}

void DescribeOutput::Parameters(const std::string& title, const Properties& properties) {
  rows_.push_back({title, " ", " "});
  for (const auto& [key, value] : properties) {
    rows_.push_back({"", Padded(Escaped(key)), Padded(Escaped(value))});
  }
}

void DescribeOutput::Constraints(const Table& table) {
  using enum Constraint::Kind;
  constexpr auto kTitles = std::to_array<std::pair<Constraint::Kind, const char*>>({
      {kPrimaryKey, "# Primary Key"},
      {kForeignKey, "# Foreign Keys"},
      {kUnique, "# Unique Constraints"},
      {kNotNull, "# Not Null Constraints"},
      {kDefault, "# Default Constraints"},
      {kCheck, "# Check Constraints"},
  });
  if (!table.constraints.empty()) {
    Section("# Constraints");
  }
  for (const auto& [kind, title] : kTitles) {
    bool first = true;
    for (const Constraint& constraint : table.constraints) {
      if (constraint.kind != kind) {
        continue;
      }
      if (std::exchange(first, false)) {
        Section(title);
        Line("Table:", table.name.ToString());
      }
      Line("Constraint Name:", constraint.name);
      ConstraintColumns(constraint);
      if (kind != kPrimaryKey) {
        Blank();
      }
    }
  }
}

void DescribeOutput::ConstraintColumns(const Constraint& constraint) {
  using enum Constraint::Kind;
  const std::vector<std::string>& columns = constraint.columns;
  if (constraint.kind == kPrimaryKey || constraint.kind == kNotNull) {
    return Line(constraint.kind == kNotNull ? "Column Name:" : "Column Names:",
                Join(columns, ", "));
  }
  if (constraint.kind == kDefault || constraint.kind == kCheck) {
    return Line("Column Name:" + (columns.empty() ? "null" : columns[0]),
                (constraint.kind == kCheck ? "Check Value:" : "Default Value:") +
                    Escaped(constraint.expression));
  }
  for (std::size_t i = 0; i < columns.size(); ++i) {
    const std::string sequence = fmt::format("Key Sequence:{}", i + 1);
    if (constraint.kind == kUnique) {
      Line("Column Name:" + columns[i], sequence);
    } else {
      Line(fmt::format("Parent Column Name:{}.{}", constraint.parent.ToString(),
                       constraint.parent_columns[i]),
           "Column Name:" + columns[i], Padded(sequence));
    }
  }
}

}  // namespace skep
