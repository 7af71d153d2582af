#include "format/file_cursor.h"

#include <algorithm>
#include <cstring>

#include "format/damaged_bytes.h"

namespace skep {

void FileCursor::FailOnSize() {
  throw Damage("it is cut short, or a size in it is wrong");
}

std::string_view FileCursor::Fetch(std::int64_t most) {
  const std::int64_t size = std::min(std::max(most, window_), left());
  const std::int64_t kept = std::max<std::int64_t>(end_ - offset_, 0);
  if (kept > 0) {
    std::memmove(buffer_.data(), buffer_.data() + (offset_ - start_), kept);
  }
  buffer_.resize(std::max<std::size_t>(buffer_.size(), size));
  start_ = offset_;
  end_ = start_ + kept;
  if (size > kept) {
    file_.ReadAt(end_, std::span(buffer_).subspan(kept, size - kept));
    end_ = start_ + size;
  }
  return {buffer_.data(), static_cast<std::size_t>(std::min(most, size))};
}

}  // namespace skep
