#include "table/scan/bucket_cursor.h"

#include <algorithm>
#include <ranges>

#include <fmt/format.h>

#include "base/transformed.h"
#include "fs/paths.h"
#include "layout/buckets.h"
#include "layout/file_names.h"
#include "skep/error.h"

namespace skep {
namespace {

template <class T>
bool IsSorted(const ColumnView& column, std::size_t rows, bool ascending) {
  for (std::size_t row = 1; row < rows; ++row) {
    const std::size_t lesser = ascending ? row - 1 : row;
    const std::size_t greater = ascending ? row : row - 1;
    if (!column.IsNull(lesser) &&
        (column.IsNull(greater) || column.Get<T>(greater) < column.Get<T>(lesser))) {
      return false;
    }
  }
  return true;
}

}  // namespace

void JoinSide::Initialize(duckdb::DataChunk& chunk) const {
  InitializeChunk(chunk, types);
}

std::vector<ColumnView> JoinSide::ViewKeys(duckdb::DataChunk& chunk) const {
  return Transformed(
      keys, [&](std::size_t key) { return ViewVector(chunk.data[key], types[key], chunk.size()); });
}

bool BucketCursor::Fill() {
  if (ended_ || taken_ < chunk_.size()) {
    return !ended_;
  }
  if (!reader_) {
    reader_ = side_.scan->Open(file_);
    side_.Initialize(chunk_);
  }
  chunk_.Reset();
  taken_ = 0;
  ended_ = !reader_->Next(chunk_);
  if (ended_) {
    reader_.reset();
    chunk_.Destroy();
    return false;
  }
  side_.rows_read += static_cast<std::int64_t>(chunk_.size());
  keys_ = side_.ViewKeys(chunk_);
  HashKeys();
  if (pairing_.order) {
    CheckOrder();
  }
  return true;
}

BucketCursor::Rows BucketCursor::Take(const std::optional<Value>& bound) {
  Rows rows{taken_, chunk_.size()};
  if (bound && Precedes(*pairing_.order, *bound, last())) {
    rows.end =
        *std::ranges::partition_point(std::views::iota(rows.begin, rows.end), [&](std::size_t row) {
          return !Precedes(*pairing_.order, *bound, keys_[pairing_.order->key].GetValue(row));
        });
  }
  taken_ = rows.end;
  return rows;
}

void BucketCursor::HashKeys() {
  hashes_.resize(chunk_.size());
  HashRows(std::span(keys_).first(pairing_.bucket_keys), HashVersionOf(side_.table), hashes_);
  const int group = BucketOfFile(BaseName(file_.path)).value() % pairing_.groups;
  for (const std::int32_t hash : hashes_) {
    if (BucketOf(hash, pairing_.groups) != group) {
      Fail("has rows of another bucket");
    }
  }
  if (keys_.size() > pairing_.bucket_keys) {
    HashRows(keys_, HashVersion::kTwo, hashes_);
  }
}

void BucketCursor::CheckOrder() {
  const ColumnView& key = keys_[pairing_.order->key];
  const bool sorted = VisitPrimitive(key.type.physical(), [&]<class T>(T /*example*/) {
    return IsSorted<T>(key, chunk_.size(), pairing_.order->ascending);
  });
  if (!sorted || (last_ && Precedes(*pairing_.order, key.GetValue(0), *last_))) {
    Fail("is not sorted as its table declares");
  }
  last_ = key.GetValue(chunk_.size() - 1);
}

void BucketCursor::Fail(std::string_view fault) const {
  throw Error(ErrorCode::kCorruptFile, fmt::format("{} {}", file_.path, fault),
              fmt::format("Rewrite {} with INSERT OVERWRITE, or SET skep.join.by.bucket=false.",
                          side_.table.name.ToString()));
}

}  // namespace skep
