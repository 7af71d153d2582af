#include "table/scan/split_scan.h"

namespace skep {
namespace {

class CutFile final : public InputFile {
 public:
  CutFile(std::unique_ptr<InputFile> file, std::int64_t size)
      : file_(std::move(file)), size_(size) {}

  const std::string& path() const override { return file_->path(); }
  std::int64_t size() const override { return size_; }
  void ReadAt(std::int64_t offset, std::span<char> buffer) override {
    file_->ReadAt(offset, buffer);
  }

 private:
  std::unique_ptr<InputFile> file_;
  std::int64_t size_;
};

}  // namespace

std::unique_ptr<FileReader> SplitScan::Open(const FileSplit& split,
                                            std::unique_ptr<InputFile> file) {
  if (!split.filter) {
    return unfiltered_->Open(std::move(file), split.range);
  }
  if (const std::scoped_lock lock(mutex_); !filtered_) {
    filtered_ = split.filter->StartScan(context_, options_, with_ids_);
  }
  return filtered_->Open(split, std::move(file));
}

void SplitScan::Report() const {
  unfiltered_->Report(context_.warnings);
  if (filtered_) {
    filtered_->Report(context_.warnings);
  }
}

std::unique_ptr<InputFile> CutTo(std::unique_ptr<InputFile> file, std::int64_t size) {
  return std::make_unique<CutFile>(std::move(file), size);
}

std::vector<Field> StoredColumns(const TableContext& context, const FormatDriver& format,
                                 const FileSplit& split) {
  return format.StoredColumns(*CutTo(context.fs.Open(split.path), split.file_size),
                              context.settings);
}

}  // namespace skep
