// The values that imported files have from the "name=value" directories above them.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "fs/file_system.h"
#include "skep/row_source.h"

namespace skep {

// The directory below which the files' paths tell something: the deepest that holds them all, and
// every directory that is among the `named` paths.
std::string CommonDirectory(const Listing& files, const std::vector<std::string>& named);

class DirectoryColumns {
 public:
  // Directories count if they lie below `top`. A file that has none for a column has NULL there.
  DirectoryColumns(const Listing& files, std::string top, std::string default_partition_name);

  // In lower case, and typed as the partition columns of an attached table are.
  const std::vector<Field>& columns() const { return columns_; }
  void LeaveOut(const std::function<bool(const Field&)>& unwanted);
  // Gives the column that type, if it reads every value. Returns whether it does.
  bool TryType(std::size_t column, const Type& type);

  // Of the partition that holds the file, in a table that is partitioned by the columns.
  std::string PartitionOf(const std::string& path) const;
  // With NULL for the default partition, whatever the type.
  std::vector<Value> ValuesOf(const std::string& path) const;

 private:
  std::vector<std::pair<std::string, std::string>> NamesAndTexts(const std::string& path) const;
  std::vector<std::string> TextsOf(const std::string& path) const;

  const std::string top_;
  const std::string default_name_;
  std::vector<Field> columns_;
  std::map<std::string, std::set<std::string>> texts_;  // By column, without the default name.
};

// The rows of text files, and after their own columns those of the directories. A column that both
// have is filled up from the directories, which make a further one if its type cannot read them.
class RowsWithDirectories final : public RowSource {
 public:
  // All must outlive it. `path` is kept at that of the file that `rows` is reading. Leaves out
  // of `directories` the columns that can add nothing, which may take a reading of the rows.
  RowsWithDirectories(RowSource& rows, DirectoryColumns& directories, const std::string& path);

  const std::vector<Field>& columns() const override { return columns_; }
  void Read(const Consumer& consume) override;

 private:
  std::optional<std::size_t> OwnColumn(const Field& column) const;
  std::set<std::string> NamesWithGaps();

  RowSource& rows_;
  const DirectoryColumns& directories_;
  const std::string& path_;
  std::vector<Field> columns_;
  // For each column of the directories, the files' own whose gaps it fills, if there is one.
  std::vector<std::optional<std::size_t>> fills_;
};

}  // namespace skep
