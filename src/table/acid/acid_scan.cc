#include "table/acid/acid_scan.h"

#include <algorithm>

#include <fmt/format.h>

#include "base/transformed.h"
#include "format/lazy_reader.h"
#include "format/orc/orc_files.h"
#include "format/vectors.h"
#include "plan/plan.h"
#include "settings/resources.h"
#include "table/acid/acid_splits.h"
#include "table/scan/split_scan.h"

namespace skep {
namespace {

constexpr std::array kIdColumns = {kOriginalWrite, kBucket, kRowNumber, kCurrentWrite};

Error VersionOneError(const std::string& path) {
  return {ErrorCode::kUnsupported,
          fmt::format("{} is an ACID v1 delta, from Hive 2 or earlier: it holds updates or deletes "
                      "among its inserts",
                      path),
          "Run a major compaction of the table under that Hive first; its base can be read."};
}

// What the statistics say about the events of the stripes in a range.
EventRanges RangesOf(const OrcFileFacts& facts, ByteRange range, bool& any_rows) {
  EventRanges merged;
  for (const OrcStripeFacts& stripe : facts.stripes) {
    if (stripe.offset < range.offset || stripe.offset >= range.offset + range.length) {
      continue;
    }
    for (std::size_t i = 0; i < merged.size(); ++i) {
      const std::optional<IntegerRange>& own =
          stripe.events[i] ? stripe.events[i] : facts.events[i];
      if (!any_rows || !own) {
        merged[i] = own;
      } else if (merged[i]) {
        merged[i] = {std::min(merged[i]->min, own->min), std::max(merged[i]->max, own->max)};
      }
    }
    any_rows = true;
  }
  return merged;
}

bool IsSingle(const std::optional<IntegerRange>& range) {
  return range && range->min == range->max;
}

class NoRows final : public FileReader {
 public:
  bool Next(duckdb::DataChunk& /*chunk*/) override { return false; }
};

// Where each of an event's columns comes from.
struct EventPlan {
  EventRanges ranges;
  std::optional<std::int64_t> first_row;  // Set if row ids are positions in the file plus this.
  std::vector<std::size_t> read;          // The event columns that are read, in order.
  std::shared_ptr<const DeleteSet> deletes;
  bool check_writes = false;
  bool with_ids = false;

  RowIdRange Ids() const {
    if (!ranges[kOriginalWrite] || !ranges[kBucket] || !ranges[kRowNumber]) {
      return {};
    }
    const auto end = [&](std::int64_t IntegerRange::* which) {
      return acid::RowId{acid::WriteId{*ranges[kOriginalWrite].*which},
                         static_cast<std::int32_t>(*ranges[kBucket].*which),
                         *ranges[kRowNumber].*which};
    };
    return {end(&IntegerRange::min), end(&IntegerRange::max)};
  }
};

}  // namespace

class AcidScan::Reader final : public LazyReader {
 public:
  Reader(std::unique_ptr<FileReader> file, std::vector<Type> types, EventPlan plan,
         const FileSplit& split)
      : file_(std::move(file)),
        data_columns_(types.size()),
        plan_(std::move(plan)),
        path_(split.path),
        view_(SourceOf(split).view) {
    for (const std::size_t column : plan_.read) {
      types.emplace_back(column == kOperation || column == kBucket ? TypeKind::kInt
                                                                   : TypeKind::kBigInt);
    }
    if (plan_.first_row) {
      types.emplace_back(TypeKind::kBigInt);
    }
    InitializeChunk(read_, types);
    InitializeChunk(ids_, RowFilter::IdTypes());
  }

  bool Advance(duckdb::DataChunk& chunk) override {
    while (ReadEvents()) {
      const bool filters = plan_.deletes || plan_.check_writes;
      if (filters || plan_.with_ids) {
        FindIds();
      }
      const std::size_t count = filters ? Filter(live_.data()) : read_.size();
      live_count_ = count < read_.size() ? count : 0;
      if (count > 0) {
        chunk.SetCardinality(count);
        return true;
      }
    }
    return false;
  }

  void Fill(duckdb::DataChunk& chunk, std::size_t column, ChosenRows chosen) override {
    std::array<std::uint32_t, kBatchRows> in_file;
    if (live_count_ > 0) {
      std::ranges::transform(chosen, in_file.begin(),
                             [&](std::uint32_t row) { return live_[row]; });
      chosen = chosen.empty() ? ChosenRows(live_.data(), live_count_)
                              : ChosenRows(in_file.data(), chosen.size());
    }
    if (column < data_columns_) {
      file_->Fill(read_, column, chosen);
      chunk.data[column].Reference(read_.data[column]);
    } else {
      chunk.data[column].Reference(ids_.data[column - data_columns_]);
      KeepRows(chunk.data[column], chosen);
    }
  }

  // Reads to the end, and returns the positions among the rows read of those that Advance drops.
  std::vector<std::int64_t> FindDropped() {
    std::vector<std::int64_t> dropped;
    std::int64_t position = 0;
    while ((plan_.deletes || plan_.check_writes) && ReadEvents()) {
      FindIds();
      const std::size_t count = Filter(live_.data());
      for (std::size_t row = 0, next = 0; row < read_.size(); ++row, ++position) {
        if (next < count && live_[next] == row) {
          ++next;
        } else {
          dropped.push_back(position);
        }
      }
    }
    return dropped;
  }

 private:
  bool ReadEvents() {
    read_.Reset();
    if (!file_->Advance(read_)) {
      return false;
    }
    for (std::size_t column = data_columns_; column < read_.ColumnCount(); ++column) {
      file_->Fill(read_, column, {});
    }
    CheckOperations();
    return true;
  }

  duckdb::Vector* Find(EventColumn column) {
    const auto found = std::ranges::find(plan_.read, column);
    return found == plan_.read.end() ? nullptr
                                     : &read_.data[data_columns_ + (found - plan_.read.begin())];
  }

  void CheckOperations() {
    if (duckdb::Vector* vector = Find(kOperation)) {
      const ColumnView operations = ViewVector(*vector, TypeKind::kInt, read_.size());
      for (std::size_t row = 0; row < read_.size(); ++row) {
        if (operations.IsNull(row) || operations.Get<std::int32_t>(row) != kInsertOperation) {
          throw VersionOneError(path_);
        }
      }
    }
  }

  void FindIds() {
    const std::vector<Type> types = RowFilter::IdTypes();
    for (std::size_t i = 0; i < kIdColumns.size(); ++i) {
      const EventColumn column = kIdColumns[i];
      if (const duckdb::Vector* vector = Find(column)) {
        ids_.data[i].Reference(*vector);
      } else if (column == kRowNumber && plan_.first_row) {
        duckdb::Vector& positions = read_.data.back();
        positions.Flatten(read_.size());
        auto* numbers = duckdb::FlatVector::GetData<std::int64_t>(positions);
        for (std::size_t row = 0; *plan_.first_row != 0 && row < read_.size(); ++row) {
          numbers[row] += *plan_.first_row;
        }
        ids_.data[i].Reference(positions);
      } else if (!constants_set_) {
        const std::int64_t value = plan_.ranges[column].value_or(IntegerRange()).min;
        ids_.data[i].Reference(ToDuckDbValue(Value::Integer(value), types[i]));
      }
    }
    constants_set_ = true;
    ids_.SetCardinality(read_.size());
  }

  std::size_t Filter(std::uint32_t* kept) {
    const Batch ids = ViewChunk(ids_, RowFilter::IdTypes());
    const std::vector<ColumnView>& columns = ids.columns;
    const auto id_at = [&](std::size_t row) {
      return acid::RowId{acid::WriteId{columns[0].Get<std::int64_t>(row)},
                         columns[1].Get<std::int32_t>(row), columns[2].Get<std::int64_t>(row)};
    };
    // Ids rise through a file, so the two ends show whether the batch is one unbroken run.
    acid::RowId last_of_run = id_at(0);
    last_of_run.row += static_cast<std::int64_t>(ids.rows) - 1;
    if (!plan_.check_writes && id_at(ids.rows - 1) == last_of_run) {
      return plan_.deletes->SelectSurvivors(id_at(0), ids.rows, kept);
    }
    std::optional<acid::RowId> page_id;
    const DeleteSet::Page* page = nullptr;
    std::size_t count = 0;
    for (std::size_t row = 0; row < ids.rows; ++row) {
      const acid::RowId id = id_at(row);
      if (page_id != DeleteSet::PageOf(id)) {
        page_id = DeleteSet::PageOf(id);
        page = plan_.deletes ? plan_.deletes->Find(*page_id) : nullptr;
      }
      const bool deleted = page != nullptr && DeleteSet::Holds(*page, id.row);
      const bool unseen = plan_.check_writes &&
                          !view_->snapshot.Sees(acid::WriteId{columns[3].Get<std::int64_t>(row)});
      kept[count] = static_cast<std::uint32_t>(row);
      count += deleted || unseen ? 0 : 1;
    }
    return count;
  }

  std::unique_ptr<FileReader> file_;
  const std::size_t data_columns_;
  const EventPlan plan_;
  const std::string path_;
  const std::shared_ptr<const AcidView> view_;
  duckdb::DataChunk read_;
  duckdb::DataChunk ids_;
  std::array<std::uint32_t, kBatchRows> live_;  // The batch's rows that the snapshot sees.
  std::size_t live_count_ = 0;                  // Or 0, if it sees all.
  bool constants_set_ = false;
};

std::unique_ptr<FileReader> AcidScan::Open(const FileSplit& split,
                                           std::unique_ptr<InputFile> whole) {
  const AcidSource& source = SourceOf(split);
  std::unique_ptr<InputFile> file = CutTo(std::move(whole), split.file_size);
  EventPlan plan{.check_writes = source.has_events && source.mixes_writes, .with_ids = with_ids_};
  if (source.has_events) {
    const OrcFileFacts facts = InspectOrcFile(*file);
    if (facts.events[kOperation] && facts.events[kOperation]->max != kInsertOperation) {
      throw VersionOneError(split.path);
    }
    bool any_rows = false;
    plan.ranges = RangesOf(facts, split.range, any_rows);
    if (!any_rows) {
      return std::make_unique<NoRows>();
    }
    // Ids rise through a file, so if one writer's are as many as their span, none is missing.
    const std::optional<IntegerRange>& numbers = facts.events[kRowNumber];
    if (IsSingle(facts.events[kOriginalWrite]) && IsSingle(facts.events[kBucket]) && numbers &&
        numbers->max - numbers->min + 1 == facts.rows) {
      plan.first_row = numbers->min;
    }
  } else {
    const auto only = [](std::int64_t value) { return IntegerRange{value, value}; };
    plan.ranges = {only(kInsertOperation), only(Number(source.first.write)),
                   only(source.first.bucket), IntegerRange{source.first.row, INT64_MAX},
                   only(Number(source.first.write))};
    plan.first_row = source.first.row;
  }

  plan.deletes = DeletesFor(source.view, plan.Ids());
  const bool needs_ids = plan.deletes || with_ids_;
  if (!needs_ids) {
    plan.first_row.reset();
  }
  for (const EventColumn column :
       {kOperation, kOriginalWrite, kBucket, kRowNumber, kCurrentWrite}) {
    const bool needed = column == kOperation      ? true
                        : column == kCurrentWrite ? plan.check_writes || with_ids_
                                                  : needs_ids;
    if (needed && !IsSingle(plan.ranges[column]) && !(column == kRowNumber && plan.first_row)) {
      plan.read.push_back(column);
    }
  }

  std::vector<Type> types = Transformed(options_.projection, [&](std::size_t column) {
    return options_.schema.columns[column].type;
  });
  auto rows = ScanFor(source.has_events, plan.read, plan.first_row.has_value())
                  .Open(std::move(file), split.range);
  return std::make_unique<Reader>(std::move(rows), std::move(types), std::move(plan), split);
}

// Which ids Open reads depends on the deletes. They take little room, so here it is all or none.
std::vector<ReadStep> AcidScan::PlanReads(const FileSplit& split, std::unique_ptr<InputFile> whole,
                                          const FetchNow& fetch) {
  const AcidSource& source = SourceOf(split);
  std::vector<std::size_t> ids;
  if (source.has_events &&
      (with_ids_ || source.mixes_writes || !source.view->delete_files.empty())) {
    ids.assign(kIdColumns.begin(), kIdColumns.end());
  }
  return ScanFor(source.has_events, ids, /*row_numbers=*/false)
      .PlanReads(CutTo(std::move(whole), split.file_size), split.range, fetch);
}

bool AcidScan::KeepsEveryEvent(const FileSplit& split, InputFile& whole) {
  const AcidSource& source = SourceOf(split);
  if (!source.has_events || source.mixes_writes || whole.size() != split.file_size) {
    return false;
  }
  bool any_rows = false;
  const EventPlan plan{.ranges = RangesOf(InspectOrcFile(whole), split.range, any_rows)};
  return plan.ranges[kOperation] == IntegerRange{kInsertOperation, kInsertOperation} &&
         !DeletesFor(source.view, plan.Ids());
}

std::vector<std::int64_t> AcidScan::FindUnseenRows(const FileSplit& split,
                                                   std::unique_ptr<InputFile> whole) {
  const std::unique_ptr<FileReader> rows = Open(split, std::move(whole));
  auto* reader = dynamic_cast<Reader*>(rows.get());
  return reader != nullptr ? reader->FindDropped() : std::vector<std::int64_t>();
}

void AcidScan::Report(Warnings& warnings) const {
  for (const auto& [kind, scan] : scans_) {
    scan->Report(warnings);
  }
}

FormatScan& AcidScan::ScanFor(bool events, const std::vector<std::size_t>& extra,
                              bool row_numbers) {
  const std::scoped_lock lock(mutex_);
  std::unique_ptr<FormatScan>& scan = scans_[{events, extra, row_numbers}];
  if (!scan) {
    ReadOptions options = options_;
    options.acid_events = events;
    options.row_numbers = row_numbers;
    for (const std::size_t column : extra) {
      options.projection.push_back(options.schema.columns.size() + column);
    }
    scan = OrcDriver().StartScan(std::move(options));
  }
  return *scan;
}

// Null if no row in the range is deleted.
std::shared_ptr<const DeleteSet> AcidScan::DeletesFor(const std::shared_ptr<const AcidView>& view,
                                                      const RowIdRange& range) {
  if (view->delete_files.empty()) {
    return nullptr;
  }
  const std::size_t threads = ThreadCount(context_.settings);
  std::shared_ptr<CachedDeletes> cached;
  {
    const std::scoped_lock lock(mutex_);
    const auto found = std::ranges::find(recent_, view, &CachedDeletes::view);
    cached = found != recent_.end() ? *found
                                    : recent_.emplace_back(std::make_shared<CachedDeletes>(view));
    if (recent_.size() > threads) {
      recent_.pop_front();
    }
  }
  std::unique_lock lock(cached->mutex);
  if (!cached->loaded) {
    const std::int64_t budget =
        WriterBudget(MemoryLimit(context_.settings)) / 4 / static_cast<std::int64_t>(threads);
    cached->all = DeleteSet::Load(context_, files_, *view, {}, budget);
    cached->loaded = true;
  }
  lock.unlock();
  // Those of one split take at most a bit for each of its rows.
  const auto deletes =
      cached->all ? cached->all : DeleteSet::Load(context_, files_, *view, range, INT64_MAX);
  return deletes->MayHoldAny(range) ? deletes : nullptr;
}

}  // namespace skep
