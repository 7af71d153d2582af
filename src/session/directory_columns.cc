#include "session/directory_columns.h"

#include <algorithm>
#include <deque>
#include <set>
#include <utility>

#include "base/column_writer.h"
#include "base/strings.h"
#include "base/table.h"
#include "fs/paths.h"
#include "layout/partition_name.h"
#include "table/tree_layout.h"

namespace skep {

std::string CommonDirectory(const Listing& files, const std::vector<std::string>& named) {
  std::string top = ParentPath(files[0].path);
  for (const FileInfo& file : files) {
    while (!IsWithin(file.path, top) && !IsRoot(top)) {
      top = ParentPath(top);
    }
  }
  for (const std::string& name : named) {
    if (std::string path = ResolveLocation(name); IsWithin(top, path)) {
      top = std::move(path);
    }
  }
  return top;
}

DirectoryColumns::DirectoryColumns(const Listing& files, std::string top,
                                   std::string default_partition_name)
    : top_(std::move(top)), default_name_(std::move(default_partition_name)) {
  for (const FileInfo& file : files) {
    for (auto& [name, text] : NamesAndTexts(file.path)) {
      if (!texts_.contains(name)) {
        columns_.push_back({name});
      }
      texts_[name].insert(std::move(text));
    }
  }
  for (Field& column : columns_) {
    std::set<std::string>& texts = texts_[column.name];
    texts.erase(default_name_);
    column.type = NarrowestTypeFor(texts);
  }
}

void DirectoryColumns::LeaveOut(const std::function<bool(const Field&)>& unwanted) {
  std::erase_if(columns_, unwanted);
}

bool DirectoryColumns::TryType(std::size_t column, const Type& type) {
  if (type.IsNested() || !AreValuesOf(type, texts_.at(columns_[column].name))) {
    return false;
  }
  columns_[column].type = type;
  return true;
}

std::string DirectoryColumns::PartitionOf(const std::string& path) const {
  return FormatPartitionName(columns_, TextsOf(path));
}

std::vector<Value> DirectoryColumns::ValuesOf(const std::string& path) const {
  std::vector<Value> values;
  for (const std::string& text : TextsOf(path)) {
    values.push_back(text == default_name_ ? Value()
                                           : PartitionValue(text, columns_[values.size()].type));
  }
  return values;
}

std::vector<std::pair<std::string, std::string>> DirectoryColumns::NamesAndTexts(
    const std::string& path) const {
  std::vector<std::pair<std::string, std::string>> found;
  const std::size_t start = IsWithin(path, top_) ? top_.size() : RootOf(path).size();
  for (const std::string_view part : Split(ParentPath(path).substr(start), '/')) {
    if (const std::size_t sign = part.find('='); sign != std::string_view::npos && sign > 0) {
      found.emplace_back(ToLower(UnescapePathName(part.substr(0, sign))),
                         UnescapePathName(part.substr(sign + 1)));
    }
  }
  return found;
}

std::vector<std::string> DirectoryColumns::TextsOf(const std::string& path) const {
  std::vector<std::string> texts(columns_.size(), default_name_);
  for (auto& [name, text] : NamesAndTexts(path)) {
    if (const std::optional<std::size_t> index = FindField(columns_, name)) {
      texts[*index] = std::move(text);
    }
  }
  return texts;
}

RowsWithDirectories::RowsWithDirectories(RowSource& rows, const DirectoryColumns& directories,
                                         const std::string& path)
    : rows_(rows), directories_(directories), path_(path), columns_(rows.columns()) {
  std::ranges::copy(directories.columns(), std::back_inserter(columns_));
}

void RowsWithDirectories::Read(const Consumer& consume) {
  rows_.Read([&](const Batch& own) {
    Batch batch = own;
    std::deque<ColumnBuffer> buffers;
    for (const Value& value : directories_.ValuesOf(path_)) {
      ColumnBuffer& buffer = buffers.emplace_back(columns_[batch.columns.size()].type, batch.rows);
      for (std::size_t row = 0; row < batch.rows; ++row) {
        buffer.SetValue(row, value);
      }
      batch.columns.push_back(buffer.View());
    }
    consume(batch);
  });
}

}  // namespace skep
