// A remote file as one reader and its planner see it, apart from the pieces that are fetched ahead.
#pragma once

#include <map>

#include "base/cancellation.h"
#include "fs/file_system.h"
#include "fs/piece_window.h"
#include "fs/read_ahead.h"

namespace skep {

// Once it has been planned, safe to read from several threads.
class PlannedFile {
 public:
  // `file` must outlive it. What it keeps is counted in `held_bytes`.
  PlannedFile(InputFile& file, std::atomic<std::int64_t>& held_bytes);

  // Where the tail starts, which came when the file was opened.
  std::int64_t body_end() const { return unplanned_->size(); }

  // Keeps what the planner reads. Throws only if a request fails or is abandoned.
  std::vector<ReadStep> Plan(const ReadAhead::Planner& planner, const Cancellation& cancellation);

  // Copies from the tail, or from what the planner read. Returns 0 if neither has that offset.
  std::size_t ReadKept(std::int64_t offset, std::span<char> buffer);
  // Fetches bytes that nobody foresaw, as far as the body goes, and returns how many.
  std::size_t ReadUnplanned(std::int64_t offset, std::span<char> buffer);
  void Fill(FetchedBytes& fetched);

 private:
  class PlannersView;

  void Keep(const std::vector<ByteRange>& ranges, const Cancellation& cancellation);

  InputFile& file_;
  std::atomic<std::int64_t>& held_bytes_;
  const std::unique_ptr<InputFile> unplanned_;
  std::map<std::int64_t, std::unique_ptr<FetchedBytes>> kept_;  // By offset.
};

}  // namespace skep
