// Reading delete deltas.
#pragma once

#include <array>
#include <map>
#include <memory>
#include <vector>

#include "format/format.h"
#include "fs/read_ahead.h"
#include "table/acid/acid_files.h"
#include "table/context.h"

namespace skep {

// The columns of an event, in the order of ReadOptions::acid_events.
enum EventColumn : std::size_t { kOperation, kOriginalWrite, kBucket, kRowNumber, kCurrentWrite };
inline constexpr std::int32_t kInsertOperation = 0;
inline constexpr std::int32_t kDeleteOperation = 2;

// Both ends are included. By default, every row.
struct RowIdRange {
  acid::RowId first = {acid::WriteId{INT64_MIN}, INT32_MIN, INT64_MIN};
  acid::RowId last = {acid::WriteId{INT64_MAX}, INT32_MAX, INT64_MAX};
};

struct DeleteEvent {
  acid::RowId victim;
  acid::WriteId write{};
};

// The deletes of one file that a snapshot sees. `range` only saves work: deletes outside it may
// still be returned.
class DeleteReader {
 public:
  DeleteReader(ReadAhead& files, const FileInfo& file, const acid::Snapshot& snapshot,
               const RowIdRange& range = {});
  ~DeleteReader();

  // Appends some, or returns false at the end.
  bool Read(std::vector<DeleteEvent>& events);

 private:
  std::string path_;
  const acid::Snapshot& snapshot_;
  std::unique_ptr<FormatScan> scan_;
  std::unique_ptr<FileReader> reader_;
  std::unique_ptr<duckdb::DataChunk> chunk_;
};

// A bit for each row, in pages that exist only where something was deleted.
class DeleteSet {
 public:
  static constexpr std::int64_t kPageRows = 4096;
  using Page = std::array<std::uint64_t, kPageRows / 64>;

  // Of the deletes in `range`. Null if that would take more than `most_bytes`.
  static std::shared_ptr<const DeleteSet> Load(TableContext& context, ReadAhead& files,
                                               const AcidView& view, const RowIdRange& range,
                                               std::int64_t most_bytes);

  static acid::RowId PageOf(acid::RowId id) {
    id.row &= ~(kPageRows - 1);
    return id;
  }

  static bool Holds(const Page& page, std::int64_t row) {
    return ((page[(row & (kPageRows - 1)) >> 6] >> (row & 63)) & 1U) != 0;
  }

  // Null if nothing is deleted there.
  const Page* Find(const acid::RowId& page) const;
  bool MayHoldAny(const RowIdRange& range) const;
  // Of at most kBatchRows rows with ids from `first` on, lists those that are left, by position.
  std::size_t SelectSurvivors(const acid::RowId& first, std::size_t rows,
                              std::uint32_t* kept) const;

 private:
  void Add(const std::vector<DeleteEvent>& events, const RowIdRange& range);

  std::map<acid::RowId, Page> pages_;
};

}  // namespace skep
