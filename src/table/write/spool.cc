#include "table/write/spool.h"

#include <algorithm>
#include <utility>

#include "settings/resources.h"

namespace skep {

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
  return {{}, file.bytes.Append(bytes.view()), size, &file.bytes};
}

ByteRun Spool::Take(Ticket ticket) {
  memory_left_ += static_cast<std::int64_t>(ticket.bytes.capacity());
  if (ticket.bytes.size() < ticket.size) {
    ticket.file->ReadAt(ticket.offset, {ticket.bytes.Extend(ticket.size), ticket.size});
  }
  return std::move(ticket.bytes);
}

void Spool::CloseFiles() {
  const auto open =
      std::ranges::count_if(files_, [](const File& one) { return one.bytes.size() > 0; });
  ParallelFor(files_.size(), std::max<std::size_t>(open, 1),
              [&](std::size_t i) { files_[i].bytes = {}; });
}

}  // namespace skep
