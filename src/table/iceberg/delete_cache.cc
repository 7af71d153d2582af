#include "table/iceberg/delete_cache.h"

#include <algorithm>

#include <fmt/format.h>

#include "base/transformed.h"
#include "format/iceberg/deletion_vector.h"
#include "fs/trees.h"
#include "settings/resources.h"
#include "table/file_formats.h"
#include "table/write/file_merging.h"
#include "types/packed_value.h"

namespace skep::iceberg {

struct DeleteCache::Loaded {
  std::mutex mutex;
  bool is_whole = false;
  std::int64_t bytes = 0;
  std::map<std::string, Positions, std::less<>> positions;  // By the data file's path.
  Keys keys;
};

Schema SchemaForDeletes(const Version& version, const std::set<int>& equality_ids) {
  Schema schema = *version.schema;
  for (const int id : equality_ids) {
    if (FindById(schema, id)) {
      continue;
    }
    const std::optional<FieldPlace> dropped = version.metadata->FindInAnySchema(id);
    if (!dropped || dropped->path.size() > 1) {
      throw Error(ErrorCode::kUnsupported,
                  fmt::format("{} has equality deletes on field {}, which it no longer has",
                              version.table, id),
                  "Compact it with the engine that wrote them.");
    }
    schema.columns.push_back({fmt::format("dropped column {}", id), dropped->type});
    schema.row.members.push_back(*dropped->ids);
  }
  return schema;
}

FileSchema FileSchemaFor(const Version& version, const Schema& schema, const Settings& settings) {
  return {.table = version.table,
          .columns = schema.columns,
          .settings = settings,
          .ids = std::make_shared<const FieldIds>(schema.row, version.metadata->NameMapping())};
}

Schema PositionDeleteSchema() {
  return {.columns = {{"file_path", TypeKind::kString}, {"pos", TypeKind::kBigInt}},
          .row = {.members = {{kDeletedPathId, true}, {kDeletedPositionId, true}}}};
}

void CheckSize(const InputFile& file, const DataFile& described) {
  if (file.size() != described.size) {
    throw Error(ErrorCode::kCorruptFile, fmt::format("{} has {} bytes, and its manifest says {}",
                                                     file.path(), file.size(), described.size));
  }
}

void AppendKey(std::string& out, std::span<const ColumnView* const> fields, std::size_t row) {
  for (const ColumnView* field : fields) {
    AppendPacked(out, *field, row);
  }
}

const ColumnView& FieldAt(const ColumnView& column, const FieldPlace& place) {
  const ColumnView* field = &column;
  for (const std::size_t index : std::span(place.path).subspan(1)) {
    field = &field->children[index];
  }
  return *field;
}

DeleteCache::DeleteCache(TableContext& context, const Version& version,
                         duckdb::ClientContext* duckdb)
    : context_(context),
      version_(version),
      duckdb_(duckdb),
      bytes_left_(WriterBudget(MemoryLimit(context.settings)) / 4) {}

std::shared_ptr<DeleteCache::Loaded> DeleteCache::Get(const std::shared_ptr<const void>& source,
                                                      const std::function<void(Loaded&)>& load) {
  std::unique_lock lock(mutex_);
  auto& slot = loaded_[source];
  const std::shared_ptr<Loaded> loaded = slot = slot ? slot : std::make_shared<Loaded>();
  lock.unlock();
  const std::scoped_lock own(loaded->mutex);
  if (!loaded->is_whole) {
    load(*loaded);
    loaded->is_whole = true;
    lock.lock();
    for (; bytes_left_ < loaded->bytes && !by_age_.empty(); by_age_.pop_front()) {
      bytes_left_ += loaded_.extract(by_age_.front()).mapped()->bytes;
    }
    bytes_left_ -= loaded->bytes;
    by_age_.push_back(source);
  }
  return loaded;
}

void DeleteCache::ReadRows(const DataFile& file, const Schema& schema,
                           const std::vector<std::size_t>& columns,
                           const std::function<void(Batch)>& use) {
  std::unique_ptr<InputFile> input = context_.fs.Open(version_.paths.Resolve(file.path));
  CheckSize(*input, file);
  const FormatDriver& driver = DriverFor(FormatNamed(file.format));
  const auto scan = driver.StartScan({.schema = FileSchemaFor(version_, schema, context_.settings),
                                      .projection = columns,
                                      .duckdb = duckdb_});
  ForEachBatch(context_, *scan->Open(std::move(input), {0, file.size}),
               Transformed(columns, [&](std::size_t i) { return schema.columns[i].type; }), use);
}

void DeleteCache::LoadPositions(const DataFile& file, Loaded& loaded) {
  loaded.positions.clear();
  loaded.bytes = file.rows * std::int64_t{sizeof(std::int64_t)};
  if (file.content_offset) {
    loaded.positions[file.referenced_file] =
        ReadDeletionVector(*context_.fs.Open(version_.paths.Resolve(file.path)),
                           {*file.content_offset, file.content_size.value_or(0)}, file.rows);
    return;
  }
  auto list = loaded.positions.end();
  ReadRows(file, PositionDeleteSchema(), {0, 1}, [&](const Batch& batch) {
    const ColumnView& paths = batch.columns[0];
    for (std::size_t row = 0; row < batch.rows; ++row) {
      if (paths.IsNull(row) || batch.columns[1].IsNull(row)) {
        throw Error(ErrorCode::kCorruptFile,
                    file.path + " has a delete without a path or position");
      }
      if (row == 0 || (paths.Slot(row) != paths.Slot(row - 1) &&
                       list->first != paths.Get<std::string_view>(row))) {
        list = loaded.positions.try_emplace(std::string(paths.Get<std::string_view>(row))).first;
      }
      list->second.push_back(batch.columns[1].Get<std::int64_t>(row));
    }
  });
  for (auto& [path, positions] : loaded.positions) {
    if (!std::ranges::is_sorted(positions)) {
      std::ranges::sort(positions);
    }
  }
}

std::vector<std::shared_ptr<const Positions>> DeleteCache::PositionsOf(const FileTask& task) {
  std::vector<std::shared_ptr<const Positions>> lists(task.position_deletes.size());
  ParallelFor(lists.size(), IoThreads(version_.paths.actual), [&](std::size_t i) {
    const DeletePtr& one = task.position_deletes[i];
    const auto loaded = Get(one, [&](Loaded& empty) { LoadPositions(one->file, empty); });
    if (const auto found = loaded->positions.find(task.file.path);
        found != loaded->positions.end()) {
      lists[i] = {loaded, &found->second};
    }
  });
  std::erase(lists, nullptr);
  return lists;
}

std::shared_ptr<const DeleteCache::Keys> DeleteCache::KeysOf(
    const std::shared_ptr<const EqualityDeletes>& group) {
  const auto loaded = Get(group, [&](Loaded& all) {
    constexpr std::int64_t kBytesPerKey = 80;
    const Schema schema = SchemaForDeletes(version_, {group->ids.begin(), group->ids.end()});
    const auto places =
        Transformed(group->ids, [&](int id) { return FindById(schema, id).value(); });
    std::vector<std::size_t> columns =
        Transformed(places, [](const FieldPlace& one) { return one.path[0]; });
    std::ranges::sort(columns);
    columns.erase(std::unique(columns.begin(), columns.end()), columns.end());
    for (const DeletePtr& one : group->files) {
      if (places.empty()) {
        throw Error(ErrorCode::kCorruptFile, one->file.path + " deletes by no column");
      }
      ReadRows(one->file, schema, columns, [&](const Batch& batch) {
        const auto fields = Transformed(places, [&](const FieldPlace& place) {
          return &FieldAt(
              batch.columns[std::ranges::find(columns, place.path[0]) - columns.begin()], place);
        });
        for (std::size_t row = 0; row < batch.rows; ++row) {
          std::string key;
          AppendKey(key, fields, row);
          std::int64_t& newest = all.keys[std::move(key)];
          newest = std::max(newest, one->sequence.value());
        }
      });
    }
    all.bytes = std::ssize(all.keys) * kBytesPerKey;
  });
  return {loaded, &loaded->keys};
}

Positions Merged(const std::vector<std::shared_ptr<const Positions>>& lists) {
  Positions all;
  for (const auto& list : lists) {
    const auto middle = all.insert(all.end(), list->begin(), list->end());
    std::inplace_merge(all.begin(), middle, all.end());
  }
  all.erase(std::unique(all.begin(), all.end()), all.end());
  return all;
}

}  // namespace skep::iceberg
