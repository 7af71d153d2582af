// Fetches what readers will need of remote files before they come to it, so that round trips
// overlap however few threads read.
//
// Files are opened, and their pieces fetched, in the order in which they were expected. The lead
// starts small, for the sake of a query that its first rows satisfy, and grows as they are read.
#pragma once

#include <atomic>
#include <functional>
#include <memory>

#include "base/cancellation.h"
#include "fs/file_system.h"
#include "fs/read_steps.h"

namespace skep {

// Safe to share between threads. What it is given must outlive it, and it must outlive its files.
class ReadAhead {
 public:
  // Says what a reader of the file will read. Runs on any thread. What it reads itself is kept for
  // that reader, who is left to find any damage.
  using Planner = std::function<std::vector<ReadStep>(std::unique_ptr<InputFile>, const FetchNow&)>;

  // Those that share `held_bytes` hold at most a quarter of the memory limit, and 256 MB, in all.
  ReadAhead(FileSystem& fs, const Settings& settings, const Cancellation& cancellation,
            std::atomic<std::int64_t>& held_bytes);
  ~ReadAhead();

  // Adds a reader, named by where in the file it starts, to those that will come in about this
  // order. One that never comes keeps its share of the budget until Stop. Ignores a local file.
  void Expect(const FileInfo& file, std::int64_t start, Planner planner);
  // For a reader of all of it, from first byte to last.
  void ExpectWhole(const FileInfo& file);

  // Any file, expected or not. A request that failed ahead is thrown to whoever needs its answer.
  std::unique_ptr<InputFile> Open(const std::string& path, std::int64_t start = 0);

  // Abandons what is still expected, and the requests that are under way. No planner runs after it.
  void Stop();

 private:
  class Fetcher;

  FileSystem& fs_;
  const std::unique_ptr<Fetcher> fetcher_;
};

}  // namespace skep
