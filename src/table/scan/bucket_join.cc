#include "table/scan/bucket_join.h"

#include <algorithm>
#include <bit>
#include <limits>
#include <map>
#include <utility>

#include "fs/paths.h"
#include "layout/file_names.h"
#include "skep/error.h"

namespace skep {
namespace {

bool AnyNull(const std::vector<ColumnView>& keys, std::size_t row) {
  return std::ranges::any_of(keys, [row](const ColumnView& key) { return key.IsNull(row); });
}

void MakeNull(duckdb::Vector& vector) {
  vector.Reference(duckdb::Value(vector.GetType()));
}

}  // namespace

std::optional<GroupedFiles> GroupFiles(SharedPartitions partitions, std::vector<FileSplit> files,
                                       int groups) {
  std::map<const Partition*, Statistics> found;
  GroupedFiles grouped(groups);
  for (FileSplit& file : files) {
    const std::optional<int> bucket = BucketOfFile(BaseName(file.path));
    if (!bucket) {
      return std::nullopt;
    }
    found[file.partition.get()] += {1, file.file_size};
    grouped[*bucket % groups].push_back(std::move(file));
  }
  const auto is_as_written = [&](const std::shared_ptr<const Partition>& partition) {
    const Statistics& now = found[partition.get()];
    const std::optional<Statistics>& then = partition->statistics;
    return then && now.files == then->files && now.bytes == then->bytes;
  };
  return std::ranges::all_of(partitions, is_as_written) ? std::optional(std::move(grouped))
                                                        : std::nullopt;
}

BucketJoin::BucketJoin(const BucketJoinSpec& spec, std::span<const FileSplit> left,
                       std::span<const FileSplit> right)
    : spec_(spec) {
  for (const FileSplit& file : left) {
    left_.emplace_back(spec.sides[0], spec.pairing, file);
  }
  for (const FileSplit& file : right) {
    right_.emplace_back(spec.sides[1], spec.pairing, file);
  }
  for (const std::size_t key : spec.sides[0].keys) {
    key_physicals_.push_back(spec.sides[0].types[key].physical());
  }
  spec.sides[1].Initialize(window_);
  LoadWindow();
}

bool BucketJoin::Next(duckdb::DataChunk& out) {
  // The last chunk may still share the old ones.
  for (duckdb::SelectionVector& rows : pairs_) {
    rows.Initialize(kBatchRows);
  }
  pair_count_ = 0;
  while (true) {
    spec_.cancellation.ThrowIfRequested();
    if (left_rows_.begin < left_rows_.end || NextLeftRows()) {
      Probe();
      if (pair_count_ > 0) {
        Emit(out, &left_[left_file_]);
        return true;
      }
      continue;
    }
    CollectUnmatched();
    if (pair_count_ > 0) {
      Emit(out, nullptr);
      return true;
    }
    if (!bound_) {
      return false;
    }
    LoadWindow();
  }
}

void BucketJoin::LoadWindow() {
  // Up to the end of the chunk that ends first, so every window takes at least one whole chunk.
  bound_.reset();
  if (const auto& order = spec_.pairing.order) {
    for (BucketCursor& file : right_) {
      if (file.Fill() && (!bound_ || Precedes(*order, file.last(), *bound_))) {
        bound_ = file.last();
      }
    }
  }
  window_.Reset();
  window_.SetCardinality(1);
  for (duckdb::Vector& vector : window_.data) {
    vector.SetValue(kNoRow, duckdb::Value(vector.GetType()));
  }
  hashes_.assign(1, 0);
  for (BucketCursor& file : right_) {
    while (file.Fill()) {
      spec_.cancellation.ThrowIfRequested();
      const auto [begin, end] = file.Take(bound_);
      if (begin == end) {
        break;
      }
      duckdb::SelectionVector rows(begin, end - begin);
      window_.Append(file.chunk(), /*resize=*/true, &rows, end - begin);
      const auto hashes = std::span(file.hashes()).subspan(begin, end - begin);
      hashes_.insert(hashes_.end(), hashes.begin(), hashes.end());
    }
  }
  IndexWindow();
  left_file_ = 0;
  unmatched_from_ = 1;
}

void BucketJoin::IndexWindow() {
  const std::size_t rows = window_.size();
  if (rows > std::numeric_limits<std::int32_t>::max()) {
    throw Error(ErrorCode::kLimitExceeded, "a bucket has too many rows to join in memory",
                "SET skep.join.by.bucket=false.");
  }
  window_keys_ = spec_.sides[1].ViewKeys(window_);
  const std::size_t slots = std::bit_ceil(rows * 2);
  slot_shift_ = 64 - std::countr_zero(slots);
  first_in_slot_.assign(slots, kNoRow);
  next_in_slot_.resize(rows);
  matched_.assign(rows, false);
  for (auto row = static_cast<std::uint32_t>(rows - 1); row != kNoRow; --row) {
    if (!AnyNull(window_keys_, row)) {
      next_in_slot_[row] = std::exchange(first_in_slot_[SlotOf(hashes_[row])], row);
    }
  }
}

// The hashes of one bucket have their low bits in common, so it takes the high bits of a product.
std::size_t BucketJoin::SlotOf(std::int32_t hash) const {
  return static_cast<std::uint32_t>(hash) * std::uint64_t{0x9E3779B97F4A7C15} >> slot_shift_;
}

bool BucketJoin::NextLeftRows() {
  for (; left_file_ < left_.size(); ++left_file_) {
    if (BucketCursor& file = left_[left_file_]; file.Fill()) {
      left_rows_ = file.Take(bound_);
      if (left_rows_.begin < left_rows_.end) {
        return true;
      }
    }
  }
  return false;
}

bool BucketJoin::IsMatch(const BucketCursor& left, std::size_t row, std::uint32_t candidate) const {
  if (left.hashes()[row] != hashes_[candidate]) {
    return false;
  }
  for (std::size_t i = 0; i < window_keys_.size(); ++i) {
    const ColumnView& key = left.keys()[i];
    const bool equal =
        !key.IsNull(row) && VisitPrimitive(key_physicals_[i], [&]<class T>(T /*example*/) {
          return key.Get<T>(row) == window_keys_[i].Get<T>(candidate);
        });
    if (!equal) {
      return false;
    }
  }
  return true;
}

// Goes on until the left rows end, or the pairs fill a chunk.
void BucketJoin::Probe() {
  using enum BucketJoinSpec::Matches;
  const BucketCursor& left = left_[left_file_];
  for (std::size_t& row = left_rows_.begin; row < left_rows_.end && pair_count_ < kBatchRows;
       ++row) {
    bool found = resume_at_ != kNoRow;
    std::uint32_t candidate =
        found ? std::exchange(resume_at_, kNoRow) : first_in_slot_[SlotOf(left.hashes()[row])];
    for (; candidate != kNoRow; candidate = next_in_slot_[candidate]) {
      if (!IsMatch(left, row, candidate)) {
        continue;
      }
      if (pair_count_ == kBatchRows) {
        resume_at_ = candidate;
        return;
      }
      found = true;
      matched_[candidate] = true;
      if (spec_.matches != kNone) {
        AddPair(row, candidate);
      }
      if (spec_.matches != kPairs) {
        break;
      }
    }
    if (!found && spec_.keeps_unmatched[0]) {
      AddPair(row, kNoRow);
    }
  }
}

void BucketJoin::CollectUnmatched() {
  if (!spec_.keeps_unmatched[1]) {
    return;
  }
  for (; unmatched_from_ < window_.size() && pair_count_ < kBatchRows; ++unmatched_from_) {
    if (!matched_[unmatched_from_]) {
      AddPair(0, unmatched_from_);
    }
  }
}

void BucketJoin::AddPair(std::size_t left, std::size_t right) {
  pairs_[0].set_index(pair_count_, left);
  pairs_[1].set_index(pair_count_++, right);
}

void BucketJoin::Emit(duckdb::DataChunk& out, BucketCursor* left) {
  for (std::size_t i = 0; i < out.ColumnCount(); ++i) {
    // DuckDB needs one column even if the query needs none.
    if (i >= spec_.output.size() || (spec_.output[i].side == 0 && left == nullptr)) {
      MakeNull(out.data[i]);
      continue;
    }
    const auto [side, column] = spec_.output[i];
    out.data[i].Slice((side == 0 ? left->chunk() : window_).data[column], pairs_[side],
                      pair_count_);
  }
  out.SetCardinality(pair_count_);
}

}  // namespace skep
