#include "table/acid/deletes.h"

#include <algorithm>
#include <atomic>
#include <bit>
#include <mutex>
#include <numeric>

#include "format/vectors.h"
#include "settings/resources.h"
#include "table/scan/split_scan.h"

namespace skep {
namespace {

const std::vector<Type>& EventTypes() {
  static const std::vector<Type> kTypes = {TypeKind::kInt, TypeKind::kBigInt, TypeKind::kInt,
                                           TypeKind::kBigInt, TypeKind::kBigInt};
  return kTypes;
}

void Bound(Predicate& predicate, EventColumn column, std::int64_t first, std::int64_t last) {
  if (first != INT64_MIN) {
    predicate.children.push_back({Predicate::Op::kGreaterOrEqual, column, {Value::Integer(first)}});
    predicate.children.push_back({Predicate::Op::kLessOrEqual, column, {Value::Integer(last)}});
  }
}

}  // namespace

DeleteReader::DeleteReader(ReadAhead& files, const FileInfo& file, const acid::Snapshot& snapshot,
                           const RowIdRange& range)
    : path_(file.path), snapshot_(snapshot), chunk_(std::make_unique<duckdb::DataChunk>()) {
  ReadOptions options{
      .projection = {kOperation, kOriginalWrite, kBucket, kRowNumber, kCurrentWrite},
      .acid_events = true};
  Bound(options.predicate, kOriginalWrite, Number(range.first.write), Number(range.last.write));
  Bound(options.predicate, kRowNumber, range.first.row, range.last.row);
  scan_ = OrcDriver().StartScan(std::move(options));
  reader_ = scan_->Open(CutTo(files.Open(file.path), file.size), {0, file.size});
  InitializeChunk(*chunk_, EventTypes());
}

DeleteReader::~DeleteReader() = default;

bool DeleteReader::Read(std::vector<DeleteEvent>& events) {
  chunk_->Reset();
  if (!reader_->Next(*chunk_)) {
    return false;
  }
  const Batch batch = ViewChunk(*chunk_, EventTypes());
  const std::vector<ColumnView>& columns = batch.columns;
  for (std::size_t row = 0; row < batch.rows; ++row) {
    const auto is_null = [&](const ColumnView& column) { return column.IsNull(row); };
    if (std::ranges::any_of(columns, is_null) ||
        columns[kOperation].Get<std::int32_t>(row) != kDeleteOperation) {
      throw Error(ErrorCode::kCorruptFile, path_ + " holds an event that is not a delete");
    }
    const acid::WriteId write{columns[kCurrentWrite].Get<std::int64_t>(row)};
    if ((!events.empty() && events.back().write == write) || snapshot_.Sees(write)) {
      events.push_back(
          {{acid::WriteId{columns[kOriginalWrite].Get<std::int64_t>(row)},
            columns[kBucket].Get<std::int32_t>(row), columns[kRowNumber].Get<std::int64_t>(row)},
           write});
    }
  }
  return true;
}

std::shared_ptr<const DeleteSet> DeleteSet::Load(TableContext& context, ReadAhead& files,
                                                 const AcidView& view, const RowIdRange& range,
                                                 std::int64_t most_bytes) {
  constexpr std::int64_t kBytesPerPage = sizeof(Page) + 64;
  const auto set = std::make_shared<DeleteSet>();
  std::mutex mutex;
  std::atomic<bool> too_large = false;
  ParallelFor(view.delete_files.size(), ThreadCount(context.settings), [&](std::size_t i) {
    context.cancellation.ThrowIfRequested();
    DeleteReader reader(files, view.delete_files[i], view.snapshot, range);
    for (std::vector<DeleteEvent> events; !too_large && reader.Read(events); events.clear()) {
      const std::scoped_lock lock(mutex);
      set->Add(events, range);
      too_large = std::ssize(set->pages_) * kBytesPerPage > most_bytes;
    }
  });
  return too_large ? nullptr : set;
}

void DeleteSet::Add(const std::vector<DeleteEvent>& events, const RowIdRange& range) {
  auto page = pages_.end();
  for (const auto& [victim, write] : events) {
    if (victim < range.first || range.last < victim) {
      continue;
    }
    if (page == pages_.end() || page->first != PageOf(victim)) {
      // Victims come in order, so the next page is the likely one.
      page = pages_.try_emplace(page == pages_.end() ? page : std::next(page), PageOf(victim));
    }
    page->second[(victim.row & (kPageRows - 1)) >> 6] |= std::uint64_t{1} << (victim.row & 63);
  }
}

const DeleteSet::Page* DeleteSet::Find(const acid::RowId& page) const {
  const auto found = pages_.find(page);
  return found == pages_.end() ? nullptr : &found->second;
}

std::size_t DeleteSet::SelectSurvivors(const acid::RowId& first, std::size_t rows,
                                       std::uint32_t* kept) const {
  static constexpr auto kPositions = [] {
    std::array<std::uint32_t, kBatchRows> positions = {};
    std::iota(positions.begin(), positions.end(), 0);
    return positions;
  }();
  const std::int64_t end = first.row + static_cast<std::int64_t>(rows);
  std::uint32_t* out = kept;
  std::int64_t run_start = first.row;
  const auto keep_until = [&](std::int64_t row) {
    out = std::copy_n(kPositions.begin() + (run_start - first.row), row - run_start, out);
    run_start = row + 1;
  };
  const Page* page = nullptr;
  for (acid::RowId id = first; id.row < end; id.row = (id.row | 63) + 1) {
    if (id == first || id == PageOf(id)) {
      page = Find(PageOf(id));
    }
    std::uint64_t word =
        page != nullptr ? (*page)[(id.row & (kPageRows - 1)) >> 6] >> (id.row & 63) : 0;
    for (; word != 0 && id.row + std::countr_zero(word) < end; word &= word - 1) {
      keep_until(id.row + std::countr_zero(word));
    }
  }
  keep_until(end);
  return static_cast<std::size_t>(out - kept);
}

bool DeleteSet::MayHoldAny(const RowIdRange& range) const {
  const auto found = pages_.lower_bound(PageOf(range.first));
  return found != pages_.end() && found->first <= range.last;
}

}  // namespace skep
