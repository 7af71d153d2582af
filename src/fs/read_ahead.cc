#include "fs/read_ahead.h"

#include <algorithm>
#include <map>
#include <utility>

#include "fs/crew.h"
#include "fs/paths.h"
#include "fs/planned_file.h"
#include "fs/ranged_file.h"
#include "fs/requests.h"
#include "settings/resources.h"

namespace skep {
namespace {

enum class Progress { kNotStarted, kUnderWay, kDone };

// Readers that are expected one after another share one opening of their file.
struct SharedOpening {
  FileInfo listed;
  Progress progress = Progress::kNotStarted;
  std::optional<Charge> tail;
  std::unique_ptr<InputFile> file;
  std::exception_ptr failure;
};

struct ExpectedReader {
  std::size_t number = 0;
  std::shared_ptr<SharedOpening> opening;
  ReadAhead::Planner planner;
  bool has_come = false;
  Progress progress = Progress::kNotStarted;  // Of opening and planning.
  std::exception_ptr failure;
  std::optional<PlannedFile> file;
  PieceWindow window;
};

std::exception_ptr FailureOf(const Cancellation& cancellation, const std::function<void()>& work) {
  try {
    const AbandonRequests when(cancellation);
    cancellation.ThrowIfRequested();
    work();
    return nullptr;
  } catch (...) {
    return std::current_exception();
  }
}

}  // namespace

// Readers that have yet to come may fill half of the budget, and those that have come three
// quarters. The rest is for pieces that a reader is waiting for. So none waits for another's
// memory.
class ReadAhead::Fetcher {
 public:
  Fetcher(FileSystem& fs, const Settings& settings, const Cancellation& cancellation,
          std::atomic<std::int64_t>& held_bytes)
      : fs_(fs), settings_(settings), cancellation_(cancellation), held_bytes_(held_bytes) {}

  void Expect(const FileInfo& file, std::int64_t start, Planner planner) {
    const std::scoped_lock lock(mutex_);
    if (expected_count_ == 0) {
      budget_ = WriterBudget(MemoryLimit(settings_)) / 2;
      connections_ = ConnectionLimit(settings_);
      threads_ = ThreadCount(settings_);
    }
    std::shared_ptr<SharedOpening> opening = last_opening_.lock();
    if (!opening || opening->listed.path != file.path) {
      last_opening_ = opening = std::make_shared<SharedOpening>(file);
    }
    const auto reader =
        std::make_shared<ExpectedReader>(expected_count_++, opening, std::move(planner));
    expected_.emplace(std::pair(file.path, start), reader);
    distant_.emplace(reader->number, reader);
  }

  std::unique_ptr<InputFile> Open(const std::string& path, std::int64_t start) {
    Lock lock(mutex_);
    auto found = expected_.extract({path, start});
    if (!found) {
      lock.unlock();
      return fs_.Open(path);
    }
    lock.unlock();
    auto file = std::make_unique<File>(*this, found.mapped());
    Admit(found.mapped());
    return file;
  }

  void Stop() {
    stopped_.Request();
    {
      const std::scoped_lock lock(mutex_);
      expected_.clear();
      distant_.clear();
      near_.clear();
      is_stopped_ = true;
    }
    crew_.Dismiss();
  }

 private:
  using Lock = std::unique_lock<std::mutex>;
  using SharedReader = std::shared_ptr<ExpectedReader>;

  class File final : public InputFile {
   public:
    File(Fetcher& owner, SharedReader reader) : owner_(owner), reader_(std::move(reader)) {
      ++owner_.open_count_;
    }
    ~File() override { owner_.Close(*reader_); }

    const std::string& path() const override { return reader_->opening->file->path(); }
    std::int64_t size() const override { return reader_->opening->file->size(); }

    void ReadAt(std::int64_t offset, std::span<char> buffer) override {
      RequireInside(*this, offset, buffer.size());
      const AbandonRequests when(owner_.cancellation_);
      for (bool begins = true; !buffer.empty(); begins = false) {
        std::size_t count = reader_->file->ReadKept(offset, buffer);
        if (count == 0) {
          const auto piece = owner_.PieceAt(*reader_, offset, begins);
          count =
              piece ? piece->CopyTo(offset, buffer) : reader_->file->ReadUnplanned(offset, buffer);
        }
        offset += static_cast<std::int64_t>(count);
        buffer = buffer.subspan(count);
      }
    }

   private:
    Fetcher& owner_;
    const SharedReader reader_;
  };

  // Returns once the reader's file is open and planned.
  void Admit(const SharedReader& reader) {
    Lock lock(mutex_);
    reader->has_come = true;
    ++come_count_;
    near_.insert(distant_.extract(reader->number));
    auto next = distant_.upper_bound(reader->number);
    while (next != distant_.end() && next->first <= reader->number + Lead()) {
      near_.insert(distant_.extract(next++));
    }
    const bool is_own_work = reader->progress == Progress::kNotStarted;
    if (is_own_work) {
      MarkStarted(*reader);
    }
    StartJobs();
    if (is_own_work) {
      Prepare(lock, *reader, cancellation_);
      StartJobs();
    }
    Await(lock, cancellation_, [&] { return reader->progress == Progress::kDone; });
    if (reader->failure) {
      std::rethrow_exception(reader->failure);
    }
  }

  void Close(ExpectedReader& reader) {
    const std::scoped_lock lock(mutex_);
    --open_count_;
    near_.erase(reader.number);
    reader.window = {};
  }

  // Null if that offset is not to be fetched as part of a piece.
  std::shared_ptr<FetchedBytes> PieceAt(ExpectedReader& reader, std::int64_t offset, bool begins) {
    Lock lock(mutex_);
    PieceWindow& window = reader.window;
    const std::optional<std::size_t> index = window.Find(offset);
    if (!index) {
      return nullptr;
    }
    const std::int64_t held_before = window.held_bytes();
    if (begins) {
      window.Reach(*index);
    }
    const bool is_own_work = !window.fetched(*index);
    if (is_own_work && held_bytes_ + window.range(*index).length > budget_) {
      window.GiveUp(*index);
      return nullptr;
    }
    std::shared_ptr<FetchedBytes> piece =
        is_own_work ? window.Start(*index, held_bytes_) : window.fetched(*index);
    const bool is_first_read = !std::exchange(piece->was_read, true);
    started_bytes_ += is_own_work ? piece->range.length : 0;
    read_bytes_ += is_first_read ? piece->range.length : 0;
    if (is_first_read || window.held_bytes() < held_before) {
      StartJobs();
    }
    if (is_own_work) {
      Fetch(lock, reader, *piece, cancellation_);
    }
    Await(lock, cancellation_, [&] { return piece->is_done; });
    if (piece->failure) {
      std::rethrow_exception(piece->failure);
    }
    return piece;
  }

  // Each thread takes one reader whatever the query. Any more show that it goes on.
  std::size_t LaterReaders() const { return come_count_ - std::min(come_count_, threads_); }

  // How many readers are prepared beyond the one that has just come.
  std::size_t Lead() const {
    const auto affordable = static_cast<std::size_t>(budget_ / 4 / kTailBytes);
    return std::min({4 + 8 * LaterReaders(), 3 * connections_, affordable});
  }

  bool MayFetchAhead(const ExpectedReader& reader, std::int64_t bytes) const {
    constexpr std::int64_t kFirstBytes = 2 << 20;
    const auto readers = static_cast<std::int64_t>(LaterReaders());
    if (started_bytes_ + bytes > kFirstBytes * (1 + 2 * readers) + 2 * read_bytes_) {
      return false;
    }
    if (!reader.has_come) {
      return held_bytes_ + bytes <= budget_ / 2;
    }
    const std::int64_t room = budget_ / 4 * 3;
    return held_bytes_ + bytes <= room && reader.window.held_bytes() < room / open_count_;
  }

  void StartJobs() {
    bool has_room = true;  // Otherwise later readers must not take what an earlier one waits for.
    auto next = near_.begin();
    while (next != near_.end() && running_ < connections_ && !is_stopped_) {
      const SharedReader& reader = next->second;
      if (reader->progress == Progress::kNotStarted && held_bytes_ < budget_ / 2) {
        StartJob([this, reader](Lock& lock) { Prepare(lock, *reader, stopped_); });
        MarkStarted(*reader);
      } else if (reader->progress != Progress::kDone) {
        ++next;
      } else if (const std::optional<std::size_t> index = reader->window.NextToStart(); !index) {
        next = near_.erase(next);
      } else if ((has_room || reader->has_come) &&
                 MayFetchAhead(*reader, reader->window.range(*index).length)) {
        StartPiece(reader, *index);
      } else {
        has_room = false;
        ++next;
      }
    }
  }

  void StartPiece(const SharedReader& reader, std::size_t index) {
    const std::shared_ptr<FetchedBytes> piece = reader->window.Start(index, held_bytes_);
    started_bytes_ += piece->range.length;
    // One that was given up while it waited for its thread is not fetched.
    StartJob([this, reader, wanted = std::weak_ptr(piece)](Lock& lock) {
      if (const std::shared_ptr<FetchedBytes> still = wanted.lock()) {
        Fetch(lock, *reader, *still, stopped_);
      }
    });
  }

  void StartJob(std::function<void(Lock&)> work) {
    crew_.Start([this, work = std::move(work)] {
      Lock lock(mutex_);
      work(lock);
      --running_;
      StartJobs();
    });
    ++running_;
  }

  void MarkStarted(ExpectedReader& reader) {
    reader.progress = Progress::kUnderWay;
    if (SharedOpening& opening = *reader.opening; !opening.tail) {
      opening.tail.emplace(held_bytes_, std::min(opening.listed.size, kTailBytes));
    }
  }

  // These three are called with the lock, and let go of it while they wait for the store.
  void Prepare(Lock& lock, ExpectedReader& reader, const Cancellation& cancellation) {
    constexpr std::int64_t kPiecesInBudget = 128;
    const std::int64_t longest =
        std::clamp<std::int64_t>(budget_ / kPiecesInBudget, 256 << 10, 2 << 20);
    const bool starts_small = LaterReaders() == 0 && reader.number < threads_;
    PieceWindow window;
    lock.unlock();
    reader.failure = FailureOf(cancellation, [&] {
      PlannedFile& file = reader.file.emplace(Opened(*reader.opening, cancellation), held_bytes_);
      const std::vector<ReadStep> steps = file.Plan(reader.planner, cancellation);
      window = PieceWindow(CutIntoPieces(steps, {file.body_end(), longest, starts_small}));
    });
    lock.lock();
    reader.window = std::move(window);
    reader.progress = Progress::kDone;
    changed_.notify_all();
  }

  void Fetch(Lock& lock, ExpectedReader& reader, FetchedBytes& piece,
             const Cancellation& cancellation) {
    lock.unlock();
    piece.failure = FailureOf(cancellation, [&] { reader.file->Fill(piece); });
    lock.lock();
    piece.is_done = true;
    changed_.notify_all();
  }

  void Await(Lock& lock, const Cancellation& cancellation, const std::function<bool()>& is_done) {
    while (!changed_.wait_for(lock, kCancellationPoll, is_done)) {
      cancellation.ThrowIfRequested();
    }
  }

  InputFile& Opened(SharedOpening& opening, const Cancellation& cancellation) {
    Lock lock(mutex_);
    if (opening.progress == Progress::kNotStarted) {
      opening.progress = Progress::kUnderWay;
      lock.unlock();
      opening.failure =
          FailureOf(cancellation, [&] { opening.file = fs_.Open(opening.listed.path); });
      lock.lock();
      opening.progress = Progress::kDone;
      changed_.notify_all();
    }
    Await(lock, cancellation, [&] { return opening.progress == Progress::kDone; });
    if (opening.failure) {
      std::rethrow_exception(opening.failure);
    }
    return *opening.file;
  }

  FileSystem& fs_;
  const Settings& settings_;
  const Cancellation& cancellation_;
  std::atomic<std::int64_t>& held_bytes_;
  Cancellation stopped_;
  std::atomic<std::int64_t> open_count_ = 0;

  std::mutex mutex_;
  std::condition_variable changed_;
  std::int64_t budget_ = 0;  // These three are read from the settings once a remote file is met.
  std::size_t connections_ = 0;
  std::size_t threads_ = 0;
  std::multimap<std::pair<std::string, std::int64_t>, SharedReader> expected_;  // Until they come.
  std::map<std::size_t, SharedReader> distant_;  // By number, until they are within the lead,
  std::map<std::size_t, SharedReader> near_;     // and then while they have requests to start.
  std::weak_ptr<SharedOpening> last_opening_;
  std::size_t expected_count_ = 0;
  std::size_t come_count_ = 0;
  std::size_t running_ = 0;
  std::int64_t started_bytes_ = 0;  // Of all pieces so far.
  std::int64_t read_bytes_ = 0;
  bool is_stopped_ = false;
  Crew crew_;
};

ReadAhead::ReadAhead(FileSystem& fs, const Settings& settings, const Cancellation& cancellation,
                     std::atomic<std::int64_t>& held_bytes)
    : fs_(fs), fetcher_(std::make_unique<Fetcher>(fs, settings, cancellation, held_bytes)) {}

ReadAhead::~ReadAhead() {
  Stop();
}

void ReadAhead::Expect(const FileInfo& file, std::int64_t start, Planner planner) {
  if (IsRemote(file.path)) {
    fetcher_->Expect(file, start, std::move(planner));
  }
}

void ReadAhead::ExpectWhole(const FileInfo& file) {
  Expect(file, 0, [size = file.size](std::unique_ptr<InputFile>, const FetchNow&) {
    return std::vector<ReadStep>{{{0, size}}};
  });
}

std::unique_ptr<InputFile> ReadAhead::Open(const std::string& path, std::int64_t start) {
  return IsRemote(path) ? fetcher_->Open(path, start) : fs_.Open(path);
}

void ReadAhead::Stop() {
  fetcher_->Stop();
}

}  // namespace skep
