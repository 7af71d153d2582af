#include "fs/spill_file.h"

#include <unistd.h>

#include <cerrno>
#include <utility>

#include "settings/resources.h"

namespace skep {
namespace {

// Repeats pread or pwrite until it has moved every byte.
template <class Transfer, class Byte>
void TransferAll(Transfer transfer, int file, Byte* data, std::size_t size, std::int64_t offset) {
  while (size > 0) {
    const ssize_t count = transfer(file, data, size, offset);
    if (count > 0) {
      data += count;
      size -= static_cast<std::size_t>(count);
      offset += count;
    } else if (count == 0 || errno != EINTR) {
      ThrowIoError("spill rows to", SpillDirectory());
    }
  }
}

}  // namespace

std::int64_t SpillFile::Append(std::string_view bytes) {
  if (!descriptor_) {
    descriptor_ = OpenSpillFile();
  }
  TransferAll(pwrite, descriptor_->get(), bytes.data(), bytes.size(), size_);
  return std::exchange(size_, size_ + std::ssize(bytes));
}

void SpillFile::ReadAt(std::int64_t offset, std::span<char> buffer) const {
  TransferAll(pread, descriptor_->get(), buffer.data(), buffer.size(), offset);
}

}  // namespace skep
