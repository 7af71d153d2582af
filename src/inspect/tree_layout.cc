#include "inspect/tree_layout.h"

#include <algorithm>
#include <map>

#include "base/strings.h"
#include "fs/paths.h"
#include "inspect/partition_survey.h"
#include "layout/partition_name.h"
#include "table/acid/adoption.h"
#include "types/datetime.h"

namespace skep {
namespace {

// Of a directory called "column=value". Empty for anything else.
std::string ColumnNamedBy(const TreeNode& node) {
  const std::size_t sign = node.name.find('=');
  const bool names_one = node.is_listed && sign != std::string::npos && sign > 0;
  return names_one ? ToLower(UnescapePathName(node.name.substr(0, sign))) : "";
}

bool IsFileOfRows(const TreeNode& node) {
  return !node.is_directory && node.size > 0 && !HoldsNoData(node.name) &&
         !IsUnfinishedCopy(node.name) && !node.name.ends_with(acid::kFlushLengthSuffix);
}

bool HoldsRows(const TreeNode& node) {
  return IsFileOfRows(node) ||
         (!HoldsNoData(node.name) && std::ranges::any_of(node.children, HoldsRows));
}

// Counts the directories that hold data by the columns above them.
void TallyColumns(const TreeNode& directory, std::vector<std::string>& above,
                  std::map<std::vector<std::string>, std::int64_t>& tally) {
  bool holds_rows = false;
  for (const TreeNode& child : directory.children) {
    if (std::string column = ColumnNamedBy(child); !column.empty()) {
      above.push_back(std::move(column));
      TallyColumns(child, above, tally);
      above.pop_back();
    } else {
      holds_rows = holds_rows || HoldsRows(child);
    }
  }
  if (holds_rows) {
    ++tally[above];
  }
}

std::vector<std::string> ChoosePartitionColumns(const TreeNode& tree) {
  std::vector<std::string> above;
  std::map<std::vector<std::string>, std::int64_t> tally;
  TallyColumns(tree, above, tally);
  const auto best = std::ranges::max_element(
      tally, {}, [](const auto& entry) { return std::pair(entry.second, entry.first.size()); });
  return best == tally.end() ? std::vector<std::string>() : best->first;
}

class LayoutReader {
 public:
  explicit LayoutReader(std::vector<std::string> columns)
      : columns_(std::move(columns)), texts_(columns_.size()) {}

  void Visit(const TreeNode& directory, const std::string& path, std::size_t level) {
    if (level == columns_.size()) {
      const std::vector<acid::Directory> writes = AcidDirectoriesIn(directory, path);
      std::ranges::copy(writes, std::back_inserter(layout_.acid_directories));
      return AddFiles(directory, path, !writes.empty());
    }
    for (const TreeNode& child : directory.children) {
      if (ColumnNamedBy(child) == columns_[level]) {
        texts_[level].insert(PartitionTexts(child.name)[0]);
        Visit(child, JoinPath(path, child.name), level + 1);
      }
    }
  }

  TreeLayout Finish(const std::string& default_partition_name) {
    for (std::size_t i = 0; i < columns_.size(); ++i) {
      texts_[i].erase(default_partition_name);
      layout_.partition_columns.push_back({columns_[i], NarrowestTypeFor(texts_[i])});
    }
    if (layout_.files.empty()) {
      layout_.files = std::move(open_files_);
    }
    layout_.partition_texts = std::move(texts_);
    return std::move(layout_);
  }

 private:
  void AddFiles(const TreeNode& directory, const std::string& path, bool transactional) {
    for (const TreeNode& child : directory.children) {
      // An insert-only table's compacted base has the metadata file too.
      layout_.has_events |= transactional && acid::IsTelltaleFileName(child.name) &&
                            child.name != acid::kMetadataFile;
      if (IsFileOfRows(child)) {
        const bool is_open =
            transactional &&
            directory.Child(child.name + std::string(acid::kFlushLengthSuffix)) != nullptr;
        (is_open ? open_files_ : layout_.files).push_back({JoinPath(path, child.name), child.size});
      } else if (child.is_directory && !HoldsNoData(child.name)) {
        AddFiles(child, JoinPath(path, child.name), transactional);
      }
    }
  }

  const std::vector<std::string> columns_;
  std::vector<std::set<std::string>> texts_;
  TreeLayout layout_;
  Listing open_files_;  // A streaming writer's, which may not end with a footer.
};

}  // namespace

Type NarrowestTypeFor(const std::set<std::string>& texts) {
  for (const Type type : {TypeKind::kInt, TypeKind::kBigInt, TypeKind::kDate, TypeKind::kBoolean}) {
    if (!texts.empty() && AreValuesOf(type, texts)) {
      return type;
    }
  }
  return TypeKind::kString;
}

bool AreValuesOf(const Type& type, const std::set<std::string>& texts) {
  return std::ranges::all_of(texts, [&](const std::string& text) {
    switch (type.kind()) {
      case TypeKind::kString:
        return true;
      case TypeKind::kTimestamp:  // A cast would drop an offset.
        return ParseTimestamp(text, /*allow_bare_date=*/false).has_value();
      case TypeKind::kFloat:
      case TypeKind::kDouble:
      case TypeKind::kDecimal:
        return !PartitionValue(text, type).is_null();
      default:
        return (type.IsInteger() || type == TypeKind::kDate || type == TypeKind::kBoolean) &&
               PartitionText(PartitionValue(text, type), type, "") == text && !text.empty();
    }
  });
}

TreeLayout InferTreeLayout(const TreeNode& tree, const std::string& location,
                           const std::string& default_partition_name) {
  LayoutReader reader(ChoosePartitionColumns(tree));
  reader.Visit(tree, location, 0);
  return reader.Finish(default_partition_name);
}

}  // namespace skep
