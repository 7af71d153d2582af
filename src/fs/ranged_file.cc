#include "fs/ranged_file.h"

#include <algorithm>
#include <list>
#include <mutex>
#include <utility>

#include "fs/file_descriptor.h"
#include "settings/resources.h"

namespace skep {
namespace {

class RangedFile final : public InputFile {
 public:
  RangedFile(std::string path, std::int64_t size, std::string tail, FetchRange fetch)
      : path_(std::move(path)), size_(size), fetch_(std::move(fetch)) {
    const std::int64_t start = size - std::ssize(tail);
    Keep({start, std::move(tail)});
  }

  const std::string& path() const override { return path_; }
  std::int64_t size() const override { return size_; }

  void ReadAt(std::int64_t offset, std::span<char> buffer) override {
    RequireInside(*this, offset, buffer.size());
    while (!buffer.empty()) {
      const std::size_t count = ReadSome(offset, buffer);
      offset += static_cast<std::int64_t>(count);
      buffer = buffer.subspan(count);
    }
  }

  void ReadOnce(std::int64_t offset, std::span<char> buffer) override {
    RequireInside(*this, offset, buffer.size());
    Fetch(offset, buffer);
  }

 private:
  static constexpr std::int64_t kShortestFetch = 512 << 10;
  static constexpr std::int64_t kPieceBytes = 2 << 20;
  static constexpr std::int64_t kMostKept = 16 << 20;
  static constexpr std::size_t kPiecesAtOnce = 8;

  struct Range {
    std::int64_t start;
    std::string bytes;

    std::int64_t end() const { return start + std::ssize(bytes); }
  };

  std::size_t ReadSome(std::int64_t offset, std::span<char> buffer) {
    std::unique_lock lock(mutex_);
    const auto kept = std::ranges::find_if(
        kept_, [&](const Range& range) { return range.start <= offset && offset < range.end(); });
    if (kept != kept_.end()) {
      kept_.splice(kept_.begin(), kept_, kept);
      return kept->bytes.copy(buffer.data(), buffer.size(), offset - kept->start);
    }
    const std::int64_t length = PlanFetch(offset);
    lock.unlock();
    if (std::ssize(buffer) > kMostKept / 2) {
      Fetch(offset, buffer);
      return buffer.size();
    }
    Range range{offset, std::string(std::max<std::size_t>(length, buffer.size()), '\0')};
    Fetch(offset, range.bytes);
    range.bytes.copy(buffer.data(), buffer.size());
    lock.lock();
    Keep(std::move(range));
    return buffer.size();
  }

  // How far to read ahead. A columnar reader goes through several ranges in turn, each in order.
  std::int64_t PlanFetch(std::int64_t offset) {
    std::int64_t length = kShortestFetch;
    if (const auto last = std::ranges::find(kept_, offset, &Range::end); last != kept_.end()) {
      const std::int64_t share = kMostKept / (std::ssize(kept_) + 1);
      length = std::max(length, std::min(2 * std::ssize(last->bytes), share));
      kept_bytes_ -= std::ssize(last->bytes);
      kept_.erase(last);
    }
    for (const Range& range : kept_) {
      if (range.start > offset) {
        length = std::min(length, range.start - offset);
      }
    }
    return std::min(length, size_ - offset);
  }

  void Fetch(std::int64_t offset, std::span<char> buffer) const {
    const std::size_t pieces = (buffer.size() + kPieceBytes - 1) / kPieceBytes;
    ParallelFor(pieces, kPiecesAtOnce, [&](std::size_t i) {
      const std::span<char> rest = buffer.subspan(i * kPieceBytes);
      fetch_(offset + static_cast<std::int64_t>(i) * kPieceBytes,
             rest.first(std::min<std::size_t>(rest.size(), kPieceBytes)));
    });
  }

  void Keep(Range range) {
    kept_bytes_ += std::ssize(range.bytes);
    kept_.push_front(std::move(range));
    while (kept_bytes_ > kMostKept) {
      kept_bytes_ -= std::ssize(kept_.back().bytes);
      kept_.pop_back();
    }
  }

  const std::string path_;
  const std::int64_t size_;
  const FetchRange fetch_;
  std::mutex mutex_;
  std::list<Range> kept_;  // The most recently used first.
  std::int64_t kept_bytes_ = 0;
};

}  // namespace

void RequireInside(const InputFile& file, std::int64_t offset, std::size_t length) {
  if (length > 0 && (offset < 0 || std::cmp_greater(length, file.size() - offset))) {
    ThrowTruncated(file.path(), std::max(offset, file.size()));
  }
}

std::unique_ptr<InputFile> MakeRangedFile(std::string path, std::int64_t size, std::string tail,
                                          FetchRange fetch) {
  return std::make_unique<RangedFile>(std::move(path), size, std::move(tail), std::move(fetch));
}

}  // namespace skep
