#include "fs/planned_file.h"

#include <algorithm>

#include "fs/ranged_file.h"
#include "fs/requests.h"
#include "settings/resources.h"
#include "skep/error.h"

namespace skep {

class PlannedFile::PlannersView final : public InputFile {
 public:
  PlannersView(PlannedFile& owner, const Cancellation& cancellation)
      : owner_(owner), cancellation_(cancellation) {}

  const std::string& path() const override { return owner_.file_.path(); }
  std::int64_t size() const override { return owner_.file_.size(); }

  void ReadAt(std::int64_t offset, std::span<char> buffer) override {
    constexpr std::int64_t kLeastFetch = 64 << 10;
    RequireInside(*this, offset, buffer.size());
    while (!buffer.empty()) {
      const std::size_t count = owner_.ReadKept(offset, buffer);
      if (count == 0) {
        owner_.Keep({{offset, std::max(std::ssize(buffer), kLeastFetch)}}, cancellation_);
      }
      offset += static_cast<std::int64_t>(count);
      buffer = buffer.subspan(count);
    }
  }

 private:
  PlannedFile& owner_;
  const Cancellation& cancellation_;
};

PlannedFile::PlannedFile(InputFile& file, std::atomic<std::int64_t>& held_bytes)
    : file_(file),
      held_bytes_(held_bytes),
      unplanned_(MakeRangedFile(
          file.path(), std::max<std::int64_t>(file.size() - kTailBytes, 0), "",
          [&file](std::int64_t offset, std::span<char> out) { file.ReadOnce(offset, out); })) {}

std::vector<ReadStep> PlannedFile::Plan(const ReadAhead::Planner& planner,
                                        const Cancellation& cancellation) {
  if (body_end() == 0) {
    return {};
  }
  try {
    return planner(std::make_unique<PlannersView>(*this, cancellation),
                   [&](const std::vector<ByteRange>& ranges) { Keep(ranges, cancellation); });
  } catch (const Error& error) {
    cancellation.ThrowIfRequested();
    if (error.code() == ErrorCode::kIo) {
      throw;
    }
    return {};  // The reader may stop short of the trouble, or else will report it as ever.
  }
}

void PlannedFile::Keep(const std::vector<ByteRange>& ranges, const Cancellation& cancellation) {
  constexpr std::int64_t kLongest = 2 << 20;
  constexpr std::size_t kAtOnce = 16;
  std::vector<std::unique_ptr<FetchedBytes>> wanted;
  for (const Piece& piece : CutIntoPieces({&ranges, 1}, {body_end(), kLongest})) {
    wanted.push_back(std::make_unique<FetchedBytes>(piece.range, held_bytes_));
  }
  ParallelFor(wanted.size(), kAtOnce, [&](std::size_t i) {
    const AbandonRequests when(cancellation);
    Fill(*wanted[i]);
  });
  for (std::unique_ptr<FetchedBytes>& fetched : wanted) {
    std::unique_ptr<FetchedBytes>& kept = kept_[fetched->range.offset];
    if (!kept || kept->range.length < fetched->range.length) {
      kept = std::move(fetched);
    }
  }
}

std::size_t PlannedFile::ReadKept(std::int64_t offset, std::span<char> buffer) {
  if (offset >= body_end()) {
    file_.ReadAt(offset, buffer);
    return buffer.size();
  }
  const auto after = kept_.upper_bound(offset);
  const FetchedBytes* kept = after == kept_.begin() ? nullptr : std::prev(after)->second.get();
  return kept != nullptr && offset < kept->range.end() ? kept->CopyTo(offset, buffer) : 0;
}

std::size_t PlannedFile::ReadUnplanned(std::int64_t offset, std::span<char> buffer) {
  buffer = buffer.first(std::min(std::ssize(buffer), body_end() - offset));
  unplanned_->ReadAt(offset, buffer);
  return buffer.size();
}

void PlannedFile::Fill(FetchedBytes& fetched) {
  const auto size = static_cast<std::size_t>(fetched.range.length);
  fetched.bytes = std::make_unique_for_overwrite<char[]>(size);
  file_.ReadOnce(fetched.range.offset, {fetched.bytes.get(), size});
}

}  // namespace skep
