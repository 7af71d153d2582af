#include "table/write/routing_writer.h"

#include <algorithm>
#include <deque>
#include <numeric>

#include <fmt/format.h>

#include "base/strings.h"
#include "base/transformed.h"
#include "fs/paths.h"
#include "layout/buckets.h"
#include "layout/file_names.h"
#include "layout/partition_name.h"
#include "layout/skew_directories.h"
#include "settings/refused_settings.h"
#include "table/file_formats.h"
#include "table/partitions.h"
#include "table/write/batch_slices.h"
#include "types/text_dictionary.h"

namespace skep {

class RoutingWriter::RoutingSink final : public RowSink::LocalSink {
 public:
  explicit RoutingSink(RoutingWriter& writer) : writer_(writer), feeder_(writer.distributor_) {}

  void Write(const Batch& batch) override {
    ForEachSlice(batch, [this](const Batch& slice) { WriteSlice(slice); });
  }

  void Flush() override { feeder_.Flush(); }

 private:
  void WriteSlice(const Batch& batch) {
    const std::size_t data_columns = writer_.spec_.table.storage.columns.size();
    const auto keys = std::span(batch.columns).subspan(data_columns);
    data_.rows = batch.rows;
    data_.columns.assign(batch.columns.begin(), batch.columns.begin() + data_columns);
    FindRoutes(keys, batch.rows);
    if (keys.empty() && routes_[0]->bucketing == nullptr) {
      return Distributor::Feeder::WriteAll(data_, *routes_[0]->destinations[0]);
    }
    destinations_.resize(batch.rows);
    const Bucketing* hashed = nullptr;
    for (std::size_t row = 0; row < batch.rows; ++row) {
      Route& route = *routes_[row];
      if (route.bucketing == nullptr) {
        destinations_[row] = route.destinations[0];
        continue;
      }
      // Partitions written before the table was altered may be bucketed on other columns.
      if (hashed != route.bucketing &&
          (hashed == nullptr || hashed->columns != route.bucketing->columns)) {
        hashed = route.bucketing;
        HashBucketColumns(writer_.spec_.table, *hashed, data_, zone_, hashes_);
      }
      const int bucket = BucketOf(hashes_[row], route.bucketing->count);
      if (route.destinations[bucket] == nullptr) {
        route.destinations[bucket] = &writer_.DestinationFor(*route.target, bucket);
      }
      destinations_[row] = route.destinations[bucket];
    }
    feeder_.Write(data_, destinations_);
  }

  // This thread's knowledge of a partition.
  struct Route {
    Target* target;
    const Bucketing* bucketing;  // Null if there are no buckets.
    std::vector<Distributor::Destination*> destinations;
  };

  void FindRoutes(std::span<const ColumnView> keys, std::size_t rows) {
    if (keys.size() == 1 && keys[0].selection != nullptr && !keys[0].constant) {
      return FindRoutesBySlot(keys[0], rows);
    }
    RouteEachRow(keys, rows);
  }

  // Rows that share a slot, as in a dictionary, share their route.
  void FindRoutesBySlot(const ColumnView& key, std::size_t rows) {
    const std::span<const std::uint32_t> slots(key.selection, rows);
    const std::size_t slot_count = rows == 0 ? 0 : std::ranges::max(slots) + std::size_t{1};
    if (slot_count > rows / 2) {
      return RouteEachRow({&key, 1}, rows);
    }
    constexpr std::uint32_t kUnseen = UINT32_MAX;
    place_of_slot_.assign(slot_count, kUnseen);
    used_slots_.resize(slot_count + 1);
    std::uint32_t used = 0;
    for (const std::uint32_t slot : slots) {
      const bool is_new = place_of_slot_[slot] == kUnseen;
      used_slots_[used] = slot;
      place_of_slot_[slot] = std::min(place_of_slot_[slot], used);
      used += is_new ? 1 : 0;
    }
    ColumnView distinct = key;
    distinct.selection = used_slots_.data();
    RouteEachRow({&distinct, 1}, used);
    distinct_routes_.swap(routes_);
    routes_.resize(rows);
    for (std::size_t row = 0; row < rows; ++row) {
      routes_[row] = distinct_routes_[place_of_slot_[slots[row]]];
    }
  }

  void RouteEachRow(std::span<const ColumnView> keys, std::size_t rows) {
    const bool constant = std::ranges::all_of(keys, &ColumnView::constant);
    const auto sizes = packer_.Measure(keys, constant ? 1 : rows);
    packed_.resize(std::accumulate(sizes.begin(), sizes.end(), std::size_t{0}));
    ends_.resize(sizes.size());
    char* start = packed_.data();
    for (std::size_t row = 0; row < sizes.size(); ++row) {
      ends_[row] = start;
      start += sizes[row];
    }
    packer_.Scatter(ends_);

    routes_.resize(rows);
    for (std::size_t row = 0; row < sizes.size(); ++row) {
      routes_[row] = &RouteFor({ends_[row] - sizes[row], sizes[row]}, keys, row);
    }
    std::fill(routes_.begin() + std::ssize(sizes), routes_.end(), routes_[0]);
  }

  Route& RouteFor(std::string_view key, std::span<const ColumnView> keys, std::size_t row) {
    if (const std::uint32_t id = known_keys_.Add(key); id < known_.size()) {
      return known_[id];
    }
    Route route{&writer_.TargetFor(keys.first(writer_.spec_.dynamic_types.size()), row)};
    if (const Bucketing& bucketing = route.target->partition.storage->bucketing;
        bucketing.count > 0) {
      route.bucketing = &bucketing;
      route.destinations.resize(bucketing.count);
    } else {
      const int number = writer_.spec_.numbered ? keys.back().Get<std::int32_t>(row) : 0;
      route.destinations = {&writer_.DestinationFor(*route.target, number)};
    }
    return known_.emplace_back(std::move(route));
  }

  RoutingWriter& writer_;
  const TimeZone zone_ = writer_.context_.settings.Zone();
  Distributor::Feeder feeder_;
  TextDictionary known_keys_;  // Packed values.
  std::deque<Route> known_;    // By their numbers. A sink that has thrown is not used again.
  RowPacker packer_;
  std::string packed_;
  std::vector<char*> ends_;
  std::vector<Route*> routes_;
  std::vector<Route*> distinct_routes_;
  std::vector<std::uint32_t> used_slots_;
  std::vector<std::uint32_t> place_of_slot_;  // In `used_slots_`.
  std::vector<std::int32_t> hashes_;
  std::vector<Distributor::Destination*> destinations_;
  Batch data_;
};

RoutingWriter::RoutingWriter(TableContext& context, Publication& publication, WriteSpec spec,
                             FileStyle style)
    : context_(context),
      publication_(publication),
      spec_(std::move(spec)),
      style_(std::move(style)),
      default_name_(context.settings.Text("hive.exec.default.partition.name")),
      distributor_(context, FieldTypes(spec_.table.storage.columns)) {
  const Table& table = spec_.table;
  const FileSchema schema = SchemaFor(table, table.storage, context.settings);
  RefuseEncryptedWrite(table.name.ToString(), schema.properties);
  if (!style_.partition) {
    DriverForWriting(table, table.storage).CheckWritable(schema);
  }
  if (spec_.dynamic_types.empty()) {
    TargetFor({}, 0);
  }
}

std::unique_ptr<RowSink::LocalSink> RoutingWriter::NewLocalSink() {
  return std::make_unique<RoutingSink>(*this);
}

RoutingWriter::Target& RoutingWriter::TargetFor(std::span<const ColumnView> keys, std::size_t row) {
  if (style_.partition) {
    Partition partition = style_.partition(
        Transformed(keys, [&](const ColumnView& key) { return key.GetValue(row); }));
    partition.storage = own_storage_;
    const std::scoped_lock lock(mutex_);
    return targets_.try_emplace(partition.name, partition).first->second;
  }
  return TargetNamed(Transformed(keys, [&](const ColumnView& key) {
    return PartitionText(key.GetValue(row), key.type,
                         key.IsNull(row) ? std::string_view(default_name_) : "");
  }));
}

RoutingWriter::Target& RoutingWriter::TargetNamed(const std::vector<std::string>& dynamic_values) {
  const Table& table = spec_.table;
  std::vector<std::string> values = spec_.static_values;
  values.insert(values.end(), dynamic_values.begin(), dynamic_values.end());
  std::string name = FormatPartitionName(table.partition_columns, values);

  const std::scoped_lock lock(mutex_);
  // Empty text belongs in the default partition, unless another program's "c=" is registered for
  // it.
  if (std::ranges::any_of(dynamic_values, &std::string::empty) &&
      !FindPartitionOrTable(context_.catalog, table, name)) {
    std::replace(values.end() - std::ssize(dynamic_values), values.end(), std::string(),
                 default_name_);
    name = FormatPartitionName(table.partition_columns, values);
  }
  const std::string key = PartitionKey(table.partition_columns, name);
  if (const auto found = targets_.find(key); found != targets_.end()) {
    return found->second;
  }
  CheckPartitionCount();
  Partition partition = PartitionToWrite(context_, table, name, spec_.overwrite);
  FileSchema schema = SchemaFor(table, *partition.storage, context_.settings);
  return targets_.emplace(key, Target{std::move(partition), std::move(schema)}).first->second;
}

void RoutingWriter::CheckPartitionCount() const {
  const auto check = [&](std::string_view setting) {
    const std::int64_t limit = context_.settings.Number(setting);
    if (!spec_.dynamic_types.empty() && std::ssize(targets_) >= limit) {
      throw Error(ErrorCode::kTooManyPartitions,
                  fmt::format("the insert into {} makes more than {}", spec_.table.name.ToString(),
                              Counted(limit, "dynamic partition")),
                  fmt::format("Check that the partition columns come last in the select list, or "
                              "raise {}.",
                              setting));
    }
  };
  check("hive.exec.max.dynamic.partitions");
  // DISTRIBUTE BY is how Hive's users spread partitions over nodes, and here there is only one.
  constexpr std::string_view kPerNode = "hive.exec.max.dynamic.partitions.pernode";
  if (context_.settings.IsSet(kPerNode) && !spec_.distributed) {
    check(kPerNode);
  }
}

Distributor::Destination& RoutingWriter::DestinationFor(Target& target, int bucket) {
  const std::scoped_lock lock(mutex_);
  Distributor::Destination*& destination = target.destinations[bucket];
  if (destination == nullptr) {
    const std::int64_t size = style_.partition
                                  ? style_.target_size
                                  : TargetFileSize(*target.partition.storage, context_.settings);
    const bool skewed = spec_.numbered && HasSkewDirectories(spec_.table) &&
                        target.partition.storage->bucketing.count == 0;
    const std::string directory = skewed ? SkewDirectory(spec_.table.storage.skew, bucket) : "";
    auto create = [this, &target, directory, number = skewed ? 0 : bucket]() mutable {
      return CreateFile(target, number++, directory);
    };
    destination = &distributor_.Add(std::make_unique<FileSeries>(create, size, context_));
  }
  return *destination;
}

FileSeries::NewFile RoutingWriter::CreateFile(const Target& target, int number,
                                              const std::string& directory) {
  const std::int64_t limit = context_.settings.Number("hive.exec.max.created.files");
  if (++files_created_ > limit) {
    throw Error(ErrorCode::kLimitExceeded,
                fmt::format("the insert into {} makes more than {}", spec_.table.name.ToString(),
                            Counted(limit, "file")),
                "Raise hive.exec.max.created.files if that is intended.");
  }
  const FormatDriver& format = DriverForWriting(spec_.table, *target.partition.storage);
  StagedFile file{.name = style_.name ? style_.name(number)
                                      : DataFileName(number) +
                                            NewFileExtension(spec_.table, *target.partition.storage,
                                                             target.schema),
                  .directory = directory};
  FilePlace place = style_.place ? style_.place(target.partition)
                                 : PlaceIn(spec_.table, target.partition, style_.version_directory);
  if (!directory.empty()) {
    place.directory = JoinPath(place.directory, directory);
  }
  std::unique_ptr<OutputFile> output = publication_.Create(place, file);
  auto writer = style_.writer ? style_.writer(std::move(output), target.schema, number)
                              : format.Create(std::move(output), target.schema);
  return {std::move(file), std::move(writer)};
}

std::vector<WrittenPartition> RoutingWriter::Finish() {
  distributor_.Finish();
  std::vector<WrittenPartition> written;
  for (auto& [key, target] : targets_) {
    std::vector<StagedFile>& files = written.emplace_back(target.partition, spec_.overwrite).files;
    written.back().version_directory = style_.version_directory;
    for (const auto& [bucket, destination] : target.destinations) {
      files.insert(files.end(), destination->files.begin(), destination->files.end());
    }
  }
  std::ranges::sort(written, {}, [](const WrittenPartition& one) { return one.partition.name; });
  return written;
}

}  // namespace skep
