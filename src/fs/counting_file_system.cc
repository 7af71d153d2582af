#include "fs/counting_file_system.h"

#include <fmt/format.h>

#include "base/strings.h"

namespace skep {

class CountingFileSystem::Input final : public InputFile {
 public:
  Input(CountingFileSystem& counts, std::unique_ptr<InputFile> file)
      : counts_(counts), file_(std::move(file)) {}

  const std::string& path() const override { return file_->path(); }
  std::int64_t size() const override { return file_->size(); }

  void ReadAt(std::int64_t offset, std::span<char> buffer) override {
    ++counts_.calls_[kRead];
    counts_.bytes_read_ += std::ssize(buffer);
    file_->ReadAt(offset, buffer);
  }

 private:
  CountingFileSystem& counts_;
  std::unique_ptr<InputFile> file_;
};

class CountingFileSystem::Output final : public OutputFile {
 public:
  Output(CountingFileSystem& counts, std::unique_ptr<OutputFile> file)
      : counts_(counts), file_(std::move(file)) {}

  const std::string& path() const override { return file_->path(); }
  std::int64_t size() const override { return file_->size(); }

  void Append(std::string_view bytes) override {
    ++counts_.calls_[kWrite];
    file_->Append(bytes);
  }

  void Close() override {
    ++counts_.calls_[kSync];
    file_->Close();
  }

 private:
  CountingFileSystem& counts_;
  std::unique_ptr<OutputFile> file_;
};

std::optional<FileInfo> CountingFileSystem::Stat(const std::string& path) {
  return Counted(kStat).Stat(path);
}

std::optional<Listing> CountingFileSystem::List(const std::string& path) {
  return Counted(kList).List(path);
}

std::optional<Listing> CountingFileSystem::ListWithContents(const std::string& path) {
  return Counted(kList).ListWithContents(path);
}

std::optional<std::string> CountingFileSystem::AccessRules(const std::string& directory) {
  return Counted(kStat).AccessRules(directory);
}

std::unique_ptr<InputFile> CountingFileSystem::Open(const std::string& path) {
  return std::make_unique<Input>(*this, Counted(kOpen).Open(path));
}

std::unique_ptr<OutputFile> CountingFileSystem::Create(const std::string& path) {
  return std::make_unique<Output>(*this, Counted(kCreate).Create(path));
}

void CountingFileSystem::Copy(const std::string& from, const std::string& to) {
  Counted(kCreate).Copy(from, to);
}

void CountingFileSystem::Link(const std::string& from, const std::string& to) {
  Counted(kCreate).Link(from, to);
}

void CountingFileSystem::MakeDirectory(const std::string& path) {
  Counted(kMkdir).MakeDirectory(path);
}

void CountingFileSystem::Rename(const std::string& from, const std::string& to) {
  Counted(kRename).Rename(from, to);
}

void CountingFileSystem::SyncDirectory(const std::string& path) {
  Counted(kSync).SyncDirectory(path);
}

void CountingFileSystem::Remove(const std::string& path) {
  Counted(kRemove).Remove(path);
}

void CountingFileSystem::RemoveIfEmpty(const std::string& path) {
  Counted(kRemove).RemoveIfEmpty(path);
}

std::string CountingFileSystem::Summary() const {
  constexpr std::array<std::string_view, kEnd> kNames = {
      "list", "stat", "open", "read", "create", "write", "mkdir", "rename", "sync", "remove"};
  std::vector<std::string> parts;
  for (std::size_t call = 0; call < kNames.size(); ++call) {
    if (const std::int64_t count = calls_[call]; count > 0) {
      parts.push_back(fmt::format("{} {}", kNames[call], count));
    }
  }
  return parts.empty() ? "none" : Join(parts, ", ");
}

}  // namespace skep
