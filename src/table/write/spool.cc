#include "table/write/spool.h"

#include <unistd.h>

#include <algorithm>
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

void ByteRun::Reserve(std::size_t capacity) {
  if (capacity > capacity_) {
    auto grown = std::make_unique_for_overwrite<char[]>(capacity);
    std::copy_n(data_.get(), size_, grown.get());
    data_ = std::move(grown);
    capacity_ = capacity;
  }
}

char* ByteRun::Extend(std::size_t count) {
  if (size_ + count > capacity_) {
    Reserve(std::max(size_ + count, capacity_ * 2));
  }
  size_ += count;
  return data_.get() + size_ - count;
}

Spool::Ticket Spool::Put(ByteRun bytes) {
  const std::size_t size = bytes.size();
  const auto cost = static_cast<std::int64_t>(bytes.capacity());
  if (memory_left_.fetch_sub(cost) >= cost) {
    return {std::move(bytes), 0, size};
  }
  memory_left_ += cost;
  const auto idle = std::ranges::find_if(files_, [](File& one) { return one.mutex.try_lock(); });
  File& file = idle != files_.end() ? *idle : files_[size % files_.size()];
  const auto lock = idle != files_.end() ? std::unique_lock(file.mutex, std::adopt_lock)
                                         : std::unique_lock(file.mutex);
  if (!file.descriptor) {
    file.descriptor = OpenSpillFile();
  }
  const std::int64_t offset = std::exchange(file.size, file.size + static_cast<std::int64_t>(size));
  TransferAll(pwrite, file.descriptor->get(), bytes.view().data(), size, offset);
  return {{}, offset, size, file.descriptor->get()};
}

ByteRun Spool::Take(Ticket ticket) {
  memory_left_ += static_cast<std::int64_t>(ticket.bytes.capacity());
  if (ticket.bytes.size() < ticket.size) {
    TransferAll(pread, ticket.file, ticket.bytes.Extend(ticket.size), ticket.size, ticket.offset);
  }
  return std::move(ticket.bytes);
}

void Spool::CloseFiles() {
  const auto open = std::ranges::count_if(files_, [](const File& one) { return one.size > 0; });
  ParallelFor(files_.size(), std::max<std::size_t>(open, 1),
              [&](std::size_t i) { files_[i].descriptor.reset(); });
}

}  // namespace skep
