#include "format/orc/library.h"

#include <ostream>

#include <fmt/format.h>
#include <orc/OrcFile.hh>

#include "format/orc/types.h"

namespace skep::orc_format {
namespace {

// The library allocates whatever a length in the file asks for, and never tests the result.
class CheckedPool final : public orc::MemoryPool {
 public:
  char* malloc(std::uint64_t size) override {
    if (size > kLargest) {
      throw orc::ParseError(fmt::format("it claims a buffer of {} bytes", size));
    }
    return new char[size];
  }

  void free(char* memory) override { delete[] memory; }

 private:
  static constexpr std::uint64_t kLargest = std::uint64_t{1} << 31;
};

// Stateless, and outlives every batch that DuckDB holds on to.
orc::MemoryPool& Pool() {
  static CheckedPool pool;
  return pool;
}

class Stream final : public orc::InputStream {
 public:
  explicit Stream(InputFile* file) : file_(file), name_(file != nullptr ? file->path() : "") {}

  std::uint64_t getLength() const override { return file_ != nullptr ? file_->size() : 0; }
  std::uint64_t getNaturalReadSize() const override { return 256 << 10; }
  const std::string& getName() const override { return name_; }

  void read(void* buffer, std::uint64_t length, std::uint64_t offset) override {
    if (file_ == nullptr || offset > getLength() || length > getLength() - offset) {
      throw orc::ParseError("it refers to bytes past its end");
    }
    file_->ReadAt(static_cast<std::int64_t>(offset), {static_cast<char*>(buffer), length});
  }

  std::ostream discarded_warnings{nullptr};

 private:
  InputFile* file_;
  const std::string name_;
};

std::unique_ptr<orc::Reader> Open(InputFile* file, const proto::FileTail& tail) {
  auto stream = std::make_unique<Stream>(file);
  orc::ReaderOptions options;
  options.setMemoryPool(Pool()).setErrorStream(stream->discarded_warnings);
  options.setSerializedFileTail(tail.SerializeAsString());
  return orc::createReader(std::move(stream), options);
}

}  // namespace

std::unique_ptr<orc::Reader> OpenWithLibrary(InputFile* file, const Tail& tail) {
  proto::FileTail message = tail.message;
  for (proto::Footer::Type& type : *message.mutable_footer()->mutable_types()) {
    if (type.kind() == orc::TIMESTAMP) {
      type.set_kind(orc::TIMESTAMP_INSTANT);
    }
  }
  std::unique_ptr<orc::Reader> reader = Open(file, message);
  // This also has the library number the columns now, and not while threads share them.
  if (std::cmp_not_equal(reader->getType().getMaximumColumnId() + 1, tail.footer().types_size())) {
    throw orc::ParseError("its types do not form a tree");
  }
  return reader;
}

std::vector<Field> ColumnsOf(const Tail& tail) {
  const Type root = FromOrcType(Open(nullptr, tail.message)->getType());
  if (tail.HasStructRoot()) {
    return root.children();
  }
  return {Field{"_col0", root}};
}

}  // namespace skep::orc_format
