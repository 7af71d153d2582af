// Joins one group of buckets of two tables.
//
// It holds a window of the right side's rows in a hash table, and streams the left side's past it.
// If the files are sorted, a window is the next short range of keys, so both sides are merged in
// little memory, however many files they have. Otherwise the one window is the whole right side.
#pragma once

#include <array>
#include <deque>
#include <span>
#include <vector>

#include "table/scan/bucket_cursor.h"

namespace skep {

struct BucketJoinSpec {
  enum class Matches { kPairs, kLeftOnce, kNone };
  struct Output {
    std::size_t side;
    std::size_t column;
  };

  const BucketPairing& pairing;
  const Cancellation& cancellation;
  std::array<JoinSide, 2> sides;
  Matches matches = Matches::kPairs;  // What comes of rows that match.
  std::array<bool, 2> keeps_unmatched{};
  std::vector<Output> output;
};

// A table's files, by group of buckets.
using GroupedFiles = std::vector<std::vector<FileSplit>>;

// Nullopt if the partitions no longer hold just the files that Skep wrote there, so that nothing is
// known of the rows in each.
std::optional<GroupedFiles> GroupFiles(SharedPartitions partitions, std::vector<FileSplit> files,
                                       int groups);

// Used by one thread at a time. The spec and the files must outlive it.
class BucketJoin {
 public:
  BucketJoin(const BucketJoinSpec& spec, std::span<const FileSplit> left,
             std::span<const FileSplit> right);

  // Makes `out` refer to at least one row, until the next call; or returns false at the end.
  bool Next(duckdb::DataChunk& out);

 private:
  // Row 0 of the window is all NULL. It pads an unmatched left row, and ends a chain.
  static constexpr std::uint32_t kNoRow = 0;

  void LoadWindow();
  void IndexWindow();
  std::size_t SlotOf(std::int32_t hash) const;
  bool NextLeftRows();
  bool IsMatch(const BucketCursor& left, std::size_t row, std::uint32_t candidate) const;
  void Probe();
  void CollectUnmatched();
  void AddPair(std::size_t left, std::size_t right);
  void Emit(duckdb::DataChunk& out, BucketCursor* left);

  const BucketJoinSpec& spec_;
  std::vector<Physical> key_physicals_;
  std::deque<BucketCursor> left_;
  std::deque<BucketCursor> right_;

  std::optional<Value> bound_;  // The window's last sort key. Nullopt in the last window.
  duckdb::DataChunk window_;
  std::vector<ColumnView> window_keys_;
  std::vector<std::int32_t> hashes_;
  std::vector<std::uint32_t> first_in_slot_;
  std::vector<std::uint32_t> next_in_slot_;
  int slot_shift_ = 0;
  std::vector<bool> matched_;

  // How far this window has got.
  std::size_t left_file_ = 0;
  BucketCursor::Rows left_rows_;
  std::uint32_t resume_at_ = kNoRow;  // Within the matches of the first of left_rows_.
  std::size_t unmatched_from_ = 1;

  std::array<duckdb::SelectionVector, 2> pairs_;
  std::size_t pair_count_ = 0;
};

}  // namespace skep
