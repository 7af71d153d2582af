#include "commands/write/directory_columns.h"

#include <algorithm>
#include <deque>
#include <utility>

#include "base/strings.h"
#include "fs/paths.h"
#include "import/names.h"
#include "inspect/tree_layout.h"
#include "layout/partition_name.h"
#include "model/table.h"
#include "types/column_writer.h"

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
  const std::set<std::string>& texts = texts_.at(columns_[column].name);
  const auto is_rounded = [&](const std::string& text) {
    return PartitionValue(PartitionText(PartitionValue(text, type), type, ""), TypeKind::kDouble) !=
           PartitionValue(text, TypeKind::kDouble);
  };
  if (type.IsNested() || !AreValuesOf(type, texts) ||
      (type.kind() == TypeKind::kDecimal && std::ranges::any_of(texts, is_rounded))) {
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

RowsWithDirectories::RowsWithDirectories(RowSource& rows, DirectoryColumns& directories,
                                         const std::string& path)
    : rows_(rows), directories_(directories), path_(path), columns_(rows.columns()) {
  std::set<std::string> misfits;
  for (std::size_t i = 0; i < directories.columns().size(); ++i) {
    const std::optional<std::size_t> own = OwnColumn(directories.columns()[i]);
    if (own && !directories.TryType(i, columns_[*own].type)) {
      misfits.insert(directories.columns()[i].name);
    }
  }
  if (!misfits.empty()) {
    const std::set<std::string> needed = NamesWithGaps();
    directories.LeaveOut([&](const Field& column) {
      return misfits.contains(column.name) && !needed.contains(column.name);
    });
  }
  for (const Field& column : directories.columns()) {
    if (!fills_.emplace_back(misfits.contains(column.name) ? std::nullopt : OwnColumn(column))) {
      columns_.push_back(column);
    }
  }
}

std::optional<std::size_t> RowsWithDirectories::OwnColumn(const Field& column) const {
  return FindField(rows_.columns(), importing::CleanName(column.name));
}

// Of the directories' columns that have a value where the files' column of that name has none.
std::set<std::string> RowsWithDirectories::NamesWithGaps() {
  std::set<std::string> names;
  rows_.Read([&](const Batch& batch) {
    const std::vector<Value> values = directories_.ValuesOf(path_);
    for (std::size_t i = 0; i < values.size(); ++i) {
      const Field& column = directories_.columns()[i];
      const std::optional<std::size_t> own = OwnColumn(column);
      for (std::size_t row = 0; own && !values[i].is_null() && row < batch.rows; ++row) {
        if (batch.columns[*own].IsNull(row)) {
          names.insert(column.name);
          break;
        }
      }
    }
  });
  return names;
}

void RowsWithDirectories::Read(const Consumer& consume) {
  rows_.Read([&](const Batch& own) {
    Batch batch = own;
    std::deque<ColumnBuffer> buffers;
    const std::vector<Value> values = directories_.ValuesOf(path_);
    for (std::size_t i = 0; i < values.size(); ++i) {
      const std::optional<std::size_t> place = fills_[i];
      ColumnView& column = place ? batch.columns[*place] : batch.columns.emplace_back();
      if (place && column.validity == nullptr) {
        continue;
      }
      ColumnBuffer& buffer = buffers.emplace_back(directories_.columns()[i].type, batch.rows);
      for (std::size_t row = 0; row < batch.rows; ++row) {
        if (place && !column.IsNull(row)) {
          buffer.SetFrom(row, column, row);
        } else {
          buffer.SetValue(row, values[i]);
        }
      }
      column = buffer.View();
    }
    consume(batch);
  });
}

}  // namespace skep
