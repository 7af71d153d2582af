// The three padded columns in which Hive's command line prints DESCRIBE.
#pragma once

#include <string>
#include <vector>

#include "statement/outcome.h"

namespace skep {

class DescribeOutput {
 public:
  // So that a delimiter does not break the row that shows it.
  static std::string Escaped(std::string_view text);

  void Header();
  // A comment of several lines takes as many rows.
  void Columns(const std::vector<Field>& columns);
  void Blank() { rows_.push_back({"", " ", " "}); }
  void Section(const std::string& title, const std::string& text = " ");
  void Line(const std::string& name, const std::string& value, const std::string& third = " ");
  void Parameters(const std::string& title, const Properties& properties);
  void Constraints(const Table& table);

  Rows Finish() const { return TextRows({"col_name", "data_type", "comment"}, rows_); }

 private:
  void ConstraintColumns(const Constraint& constraint);

  std::vector<std::vector<std::string>> rows_;
};

}  // namespace skep
