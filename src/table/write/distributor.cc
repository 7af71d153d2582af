#include "table/write/distributor.h"

#include <algorithm>
#include <utility>

#include "settings/resources.h"

namespace skep {
namespace {

constexpr std::int64_t kMebibyte = std::int64_t{1} << 20;
// What an open columnar writer may hold: a stripe or row group.
constexpr std::int64_t kWriterBytes = 64 * kMebibyte;
constexpr std::size_t kMostFinishingThreads = 48;
constexpr std::size_t kFullRunBytes = std::size_t{448} << 10;
constexpr std::size_t kStreamingBytes = 4 * kMebibyte;

}  // namespace

Distributor::Distributor(TableContext& context, std::vector<Type> types)
    : context_(context),
      types_(std::move(types)),
      threads_(ThreadCount(context.settings)),
      budget_(WriterBudget(MemoryLimit(context.settings))),
      spool_(budget_ / 4),
      streams_left_(budget_ / 2 / kWriterBytes) {}

Distributor::Destination& Distributor::Add(std::unique_ptr<FileSeries> series) {
  const std::scoped_lock lock(mutex_);
  return destinations_.emplace_back(destinations_.size(), std::move(series));
}

void Distributor::Finish() {
  std::vector<Destination*> order;
  order.reserve(destinations_.size());
  for (Destination& destination : destinations_) {
    order.push_back(&destination);
  }
  // Open files first, to free their memory; then the largest, so that the threads end together.
  std::ranges::sort(order, std::greater(), [](const Destination* destination) {
    return std::pair(destination->streaming_, destination->waiting_bytes_);
  });
  // One more than the cores, since each file ends with a wait for the disk.
  const std::size_t threads = threads_ == 1 ? 1 : std::min(threads_ + 1, kMostFinishingThreads);
  ParallelFor(order.size(), threads, [&](std::size_t i) {
    Destination& destination = *order[i];
    RowUnpacker unpacker(types_);
    for (Spool::Ticket& ticket : std::exchange(destination.waiting_, {})) {
      WriteRun(destination, spool_.Take(std::move(ticket)), unpacker);
    }
    destination.files = std::exchange(destination.series_, nullptr)->Finish();
  });
  spool_.CloseFiles();
}

void Distributor::Accept(Destination& destination, ByteRun run, RowUnpacker& unpacker) {
  std::vector<Spool::Ticket> backlog;
  {
    const std::scoped_lock lock(destination.mutex_);
    if (!destination.streaming_) {
      destination.waiting_bytes_ += run.size();
      if (destination.waiting_bytes_ < kStreamingBytes || streams_left_-- <= 0) {
        destination.waiting_.push_back(spool_.Put(std::move(run)));
        return;
      }
      destination.streaming_ = true;
      backlog.swap(destination.waiting_);
    }
  }
  for (Spool::Ticket& ticket : backlog) {
    WriteRun(destination, spool_.Take(std::move(ticket)), unpacker);
  }
  WriteRun(destination, run, unpacker);
}

void Distributor::WriteRun(Destination& destination, const ByteRun& run,
                           RowUnpacker& unpacker) const {
  context_.cancellation.ThrowIfRequested();
  for (std::string_view bytes = run.view(); !bytes.empty();) {
    destination.series_->Write(unpacker.Next(bytes));
  }
}

void Distributor::Feeder::Write(const Batch& batch, std::span<Destination* const> destinations) {
  if (batch.rows == 0) {
    return;
  }
  const auto sizes = packer_.Measure(batch.columns, batch.rows);
  for (const Destination* destination : destinations) {
    if (destination->index_ >= runs_.size()) {
      runs_.resize(destination->index_ + 1);
    }
  }
  touched_.clear();
  for (std::size_t row = 0; row < batch.rows; ++row) {
    Run& run = runs_[destinations[row]->index_];
    if (run.incoming == 0) {
      run.destination = destinations[row];
      touched_.push_back(&run);
    }
    run.incoming += sizes[row];
  }
  const std::size_t budget = static_cast<std::size_t>(owner_.budget_) / 4 / owner_.threads_;
  const std::size_t share = std::min(budget / runs_.size(), kFullRunBytes);
  for (Run* run : touched_) {
    // A run that has grown to its share is replaced by one as large, so rows are not copied again.
    const std::size_t capacity = run->bytes.capacity();
    if (run->bytes.size() + run->incoming > capacity && capacity * 2 > share &&
        run->bytes.size() > 0) {
      HandOver(*run);
      run->bytes.Reserve(std::min(capacity, share));
    } else {
      held_bytes_ -= capacity;
    }
    run->cursor = run->bytes.Extend(std::exchange(run->incoming, 0));
    held_bytes_ += run->bytes.capacity();
  }
  targets_.resize(batch.rows);
  for (std::size_t row = 0; row < batch.rows; ++row) {
    char*& cursor = runs_[destinations[row]->index_].cursor;
    targets_[row] = cursor;
    __builtin_prefetch(cursor + sizes[row], /*rw=*/1, /*locality=*/2);
    cursor += sizes[row];
  }
  packer_.Scatter(targets_);

  if (held_bytes_ > budget) {
    Flush();
  }
}

void Distributor::Feeder::Flush() {
  for (Run& run : runs_) {
    if (run.bytes.size() > 0) {
      HandOver(run);
    }
  }
}

void Distributor::Feeder::HandOver(Run& run) {
  held_bytes_ -= run.bytes.capacity();
  owner_.Accept(*run.destination, std::exchange(run.bytes, {}), unpacker_);
}

}  // namespace skep
