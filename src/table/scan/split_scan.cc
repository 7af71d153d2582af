#include "table/scan/split_scan.h"

namespace skep {
namespace {

class CutFile final : public InputFile {
 public:
  CutFile(InputFile& file, std::int64_t size) : file_(&file), size_(size) {}
  CutFile(std::unique_ptr<InputFile> file, std::int64_t size)
      : owned_(std::move(file)), file_(owned_.get()), size_(size) {}

  const std::string& path() const override { return file_->path(); }
  std::int64_t size() const override { return size_; }
  void ReadAt(std::int64_t offset, std::span<char> buffer) override {
    file_->ReadAt(offset, buffer);
  }

 private:
  std::unique_ptr<InputFile> owned_;
  InputFile* file_;
  std::int64_t size_;
};

}  // namespace

std::unique_ptr<FileReader> SplitScan::Open(const FileSplit& split,
                                            std::unique_ptr<InputFile> file) {
  return split.filter ? Filtered(*split.filter).Open(split, std::move(file))
                      : unfiltered_->Open(std::move(file), split.range);
}

std::vector<ReadStep> SplitScan::PlanReads(const FileSplit& split, std::unique_ptr<InputFile> file,
                                           const FetchNow& fetch) {
  return split.filter ? Filtered(*split.filter).PlanReads(split, std::move(file), fetch)
                      : unfiltered_->PlanReads(std::move(file), split.range, fetch);
}

FilteredScan& SplitScan::Filtered(const RowFilter& filter) {
  const std::scoped_lock lock(mutex_);
  if (!filtered_) {
    filtered_ = filter.StartScan(context_, files_, options_, with_ids_);
  }
  return *filtered_;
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

std::unique_ptr<InputFile> CutTo(InputFile& file, std::int64_t size) {
  return std::make_unique<CutFile>(file, size);
}

std::vector<Field> StoredColumns(const TableContext& context, const FormatDriver& format,
                                 const FileSplit& split) {
  return format.StoredColumns(*CutTo(context.fs.Open(split.path), split.file_size),
                              context.settings);
}

}  // namespace skep
