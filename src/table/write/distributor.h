// Sends rows that arrive in any order, on any number of threads, to any number of file series, in
// bounded memory and with few files open.
//
// Each thread packs rows into a run for each destination. Full runs wait in a spool. The first few
// destinations to collect a good amount start writing at once; the rest are written at the end,
// each by one thread. So neither the input's order nor the thread count changes the file count.
#pragma once

#include <deque>
#include <mutex>
#include <span>
#include <vector>

#include "table/context.h"
#include "table/write/file_series.h"
#include "table/write/packed_rows.h"
#include "table/write/spool.h"

namespace skep {

class Distributor {
 public:
  class Destination {
   public:
    Destination(std::size_t index, std::unique_ptr<FileSeries> series)
        : index_(index), series_(std::move(series)) {}

    // Filled by Finish.
    std::vector<StagedFile> files;

   private:
    friend Distributor;

    const std::size_t index_;
    std::unique_ptr<FileSeries> series_;
    std::mutex mutex_;
    bool streaming_ = false;
    std::size_t waiting_bytes_ = 0;
    std::vector<Spool::Ticket> waiting_;
  };

  // One thread's way in. Rows of one feeder reach a destination in their order.
  class Feeder {
   public:
    explicit Feeder(Distributor& owner) : owner_(owner), unpacker_(owner.types_) {}

    // Row i goes to destinations[i].
    void Write(const Batch& batch, std::span<Destination* const> destinations);
    // For a write that has no other destination: no copy is made.
    static void WriteAll(const Batch& batch, Destination& only) { only.series_->Write(batch); }
    // Must be called after the last row.
    void Flush();

   private:
    struct Run {
      Destination* destination = nullptr;
      ByteRun bytes;
      std::size_t incoming = 0;
      char* cursor = nullptr;
    };

    void HandOver(Run& run);

    Distributor& owner_;
    RowPacker packer_;
    RowUnpacker unpacker_;
    std::vector<Run> runs_;  // By destination.
    std::vector<Run*> touched_;
    std::vector<char*> targets_;
    std::size_t held_bytes_ = 0;
  };

  Distributor(TableContext& context, std::vector<Type> types);

  // Safe to call from several threads.
  Destination& Add(std::unique_ptr<FileSeries> series);
  // Writes what is waiting and closes every file, once all feeders are flushed.
  void Finish();

 private:
  void Accept(Destination& destination, ByteRun run, RowUnpacker& unpacker);
  void WriteRun(Destination& destination, const ByteRun& run, RowUnpacker& unpacker) const;

  TableContext& context_;
  const std::vector<Type> types_;
  const std::size_t threads_;
  const std::int64_t budget_;
  Spool spool_;
  std::atomic<std::int64_t> streams_left_;
  std::mutex mutex_;
  std::deque<Destination> destinations_;
};

}  // namespace skep
