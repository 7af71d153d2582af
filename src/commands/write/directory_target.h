// INSERT OVERWRITE DIRECTORY. The directory is written as a table that no catalog holds would be,
// in the same commit as the statement's other targets.
#pragma once

#include <vector>

#include "commands/write/planned_write.h"
#include "metastore/locks.h"
#include "plan/analyzer.h"
#include "statement/statement.h"

namespace skep {

class DirectoryWrite {
 public:
  // Throws if emptying the directory would delete more than anyone can have meant to.
  DirectoryWrite(Statement& statement, const ast::InsertBranch& branch);

  std::vector<Lock> Locks() const;
  // Throws if one of them goes to the same place, or inside or around it.
  void CheckApartFrom(const std::vector<PlannedWrite>& writes) const;
  PlannedWrite Plan(plan::Analyzer& analyzer) const;

 private:
  const ast::InsertBranch& branch_;
  Table directory_;
  std::vector<TableName> touched_;
};

}  // namespace skep
