// An RCFile's records. Each is a group of rows: the sizes of its cells, then each column's cells.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "format/hadoop/container.h"
#include "format/writable_reader.h"

namespace skep::hadoop {

// One column of one group. Throws Damage.
class Cells {
 public:
  Cells(std::shared_ptr<const std::string> bytes, std::size_t size, std::string_view sizes)
      : bytes_(std::move(bytes)), cells_({bytes_->data(), size}), sizes_(sizes) {}

  // A size may be followed by the complement of how many more cells have it.
  std::string_view Next() {
    if (repeats_ > 0) {
      --repeats_;
    } else if (const std::int64_t number = sizes_.VariableLength(); number >= 0) {
      size_ = number;
    } else {
      repeats_ = ~number - 1;
    }
    return cells_.Take(size_);
  }

  // After the group's last row.
  void CheckEnd() const;
  // What the cells point into. text::kBlockPadding bytes follow the last.
  const std::shared_ptr<const std::string>& owner() const { return bytes_; }

 private:
  std::shared_ptr<const std::string> bytes_;
  WritableReader cells_;
  WritableReader sizes_;
  std::int64_t size_ = -1;
  std::int64_t repeats_ = 0;
};

// Reads the groups of a range. All but the constructor throw Damage.
class RowGroups {
 public:
  // `file` must outlive it.
  RowGroups(InputFile& file, ByteRange range);

  std::size_t columns() const { return column_count_; }

  bool Next();
  std::size_t rows() const { return rows_; }
  std::size_t PlainSize(std::size_t column) const { return columns_[column].plain_size; }
  // Valid until the next group.
  Cells Read(std::size_t column);

 private:
  struct StoredColumn {
    ByteRange stored;
    std::size_t plain_size;
    std::string_view sizes;
  };

  InputFile& file_;
  const Header header_;
  const std::size_t column_count_;
  RecordCursor records_;
  std::string scratch_;
  std::string stored_;
  std::string key_;
  std::size_t rows_ = 0;
  std::vector<StoredColumn> columns_;
};

}  // namespace skep::hadoop
