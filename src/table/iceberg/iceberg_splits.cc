#include "table/iceberg/iceberg_splits.h"

#include "base/transformed.h"
#include "format/iceberg/schema_json.h"
#include "format/iceberg/single_values.h"
#include "table/cbor.h"
#include "table/iceberg/file_scan.h"

namespace skep::iceberg {
namespace {

class IcebergScan final : public FilteredScan {
 public:
  IcebergScan(TableContext& context, std::shared_ptr<const Version> version, ReadOptions options,
              bool with_ids)
      : version_(std::move(version)),
        files_(context, *version_, {std::move(options), /*as_shown=*/true, with_ids}) {}

  std::unique_ptr<FileReader> Open(const FileSplit& split,
                                   std::unique_ptr<InputFile> file) override {
    return files_.Open(TaskOf(split), std::move(file), split.range);
  }

  std::vector<ReadStep> PlanReads(const FileSplit& split, std::unique_ptr<InputFile> file,
                                  const FetchNow& fetch) override {
    return files_.PlanReads(TaskOf(split), std::move(file), split.range, fetch);
  }

  void Report(Warnings& warnings) const override { files_.Report(warnings); }

 private:
  const std::shared_ptr<const Version> version_;
  FileScan files_;
};

struct IcebergFilter final : RowFilter {
  IcebergFilter(std::shared_ptr<const Version> own_version, FileTask own_task)
      : version(std::move(own_version)), task(std::move(own_task)) {}

  std::unique_ptr<FilteredScan> StartScan(TableContext& context, ReadAhead& /*files*/,
                                          ReadOptions options, bool with_ids) const override {
    return std::make_unique<IcebergScan>(context, version, std::move(options), with_ids);
  }

  // Data files share them in no fixed groups, so they are not fetched ahead.
  const Listing& DeleteFiles() const override {
    static const Listing kNone;
    return kNone;
  }

  const std::shared_ptr<const Version> version;
  const FileTask task;
};

const IcebergFilter& FilterOf(const FileSplit& split) {
  return dynamic_cast<const IcebergFilter&>(*split.filter);
}

// Only what a scan needs.
Json StoreFile(const ListedFile& listed, const Metadata& metadata) {
  const DataFile& file = listed.file;
  Json partition = Json::array();
  for (const Value& value : file.partition) {
    const Type& type = metadata.SpecById(file.spec_id).fields[partition.size()].type;
    partition.push_back(value.is_null() ? Json() : Json(ToBytes(value, type)));
  }
  return {listed.sequence.value(),
          listed.manifest,
          listed.ordinal,
          file.path,
          file.format,
          file.spec_id,
          partition,
          file.rows,
          file.size,
          file.referenced_file,
          file.content_offset.value_or(-1),
          file.content_size.value_or(-1)};
}

ListedFile LoadFile(const Json& record, const Metadata& metadata) {
  ListedFile listed;
  DataFile& file = listed.file;
  Json partition;
  std::int64_t offset = 0;
  auto members = std::tie(listed.sequence.emplace(), listed.manifest, listed.ordinal, file.path,
                          file.format, file.spec_id, partition, file.rows, file.size,
                          file.referenced_file, offset, file.content_size.emplace());
  std::apply(
      [&, next = record.begin()](auto&... member) mutable { ((next++)->get_to(member), ...); },
      members);
  file.content_offset = offset >= 0 ? std::optional(offset) : std::nullopt;
  for (const Json& value : partition) {
    const Type& type = metadata.SpecById(file.spec_id).fields[file.partition.size()].type;
    file.partition.push_back(value.is_null() ? Value() : FromBytes(value.get<std::string>(), type));
  }
  return listed;
}

Json StoreVersion(const Version& version) {
  const Metadata& metadata = *version.metadata;
  const auto mapping = FindProperty(metadata.properties, kNameMappingProperty);
  return {{"table", version.table},
          {"paths", {version.paths.recorded, version.paths.actual}},
          {"schemas", Transformed(metadata.schemas, [](const Schema& one) { return ToJson(one); })},
          {"schema", version.schema->id},
          {"specs",
           Transformed(metadata.specs,
                       [](const PartitionSpec& one) { return Json{one.id, ToJson(one.fields)}; })},
          {"properties", mapping ? Properties{{kNameMappingProperty, *mapping}} : Properties()}};
}

std::shared_ptr<const Version> LoadVersion(const Json& record) {
  const auto metadata = std::make_shared<Metadata>();
  metadata->schemas = Transformed(record.at("schemas"), SchemaFromJson);
  metadata->schema_id = record.at("schema");
  metadata->specs = Transformed(record.at("specs"), [](const Json& one) {
    return PartitionSpec{one.at(0), PartitionFieldsFromJson(one.at(1))};
  });
  record.at("properties").get_to(metadata->properties);
  metadata->BindSpecs();
  return std::make_shared<const Version>(CurrentVersion(
      record.at("table"), metadata, {record.at("paths").at(0), record.at("paths").at(1)}));
}

}  // namespace

FileSplit SplitOf(std::shared_ptr<const Version> version, FileTask task,
                  std::shared_ptr<const Partition> partition) {
  FileSplit split = FileSplit::Whole({version->paths.Resolve(task.file.path), task.file.size},
                                     std::move(partition));
  split.filter = std::make_shared<const IcebergFilter>(std::move(version), std::move(task));
  return split;
}

const FileTask& TaskOf(const FileSplit& split) {
  return FilterOf(split).task;
}

// Splits name their deletes by number, since many share them.
std::string StoreIcebergFilters(std::span<const FileSplit> splits) {
  const Version& version = *FilterOf(splits[0]).version;
  Json record = {
      {"version", StoreVersion(version)}, {"deletes", Json::array()}, {"groups", Json::array()}};
  std::map<const void*, std::size_t> numbers;
  const auto number_of = [&](const void* item, const char* list, const auto& store) {
    if (!numbers.contains(item)) {
      Json stored = store();
      numbers[item] = record[list].size();
      record[list].push_back(std::move(stored));
    }
    return numbers[item];
  };
  const auto store_delete = [&](const DeletePtr& one) {
    return number_of(one.get(), "deletes", [&] { return StoreFile(*one, *version.metadata); });
  };
  const auto store_group = [&](const auto& group) {
    return number_of(group.get(), "groups", [&] {
      return Json::array({group->ids, Transformed(group->files, store_delete)});
    });
  };
  for (const FileSplit& split : splits) {
    const FileTask& task = TaskOf(split);
    Json stored = Json::array({StoreFile(task, *version.metadata),
                               Transformed(task.position_deletes, store_delete),
                               Transformed(task.equality_deletes, store_group)});
    record["tasks"].push_back(std::move(stored));
  }
  return skep::ToBytes(record);
}

void LoadIcebergFilters(std::string_view bytes, std::span<FileSplit> splits) {
  const Json record = Json::from_cbor(bytes);
  const std::shared_ptr<const Version> version = LoadVersion(record.at("version"));
  const auto deletes = Transformed(record.at("deletes"), [&](const Json& one) {
    return std::make_shared<const ListedFile>(LoadFile(one, *version->metadata));
  });
  const auto pick = [](const auto& all, const Json& numbers) {
    return Transformed(numbers, [&](const Json& number) { return all.at(number); });
  };
  const auto groups = Transformed(record.at("groups"), [&](const Json& one) {
    return std::make_shared<const EqualityDeletes>(one.at(0).get<std::vector<int>>(),
                                                   pick(deletes, one.at(1)));
  });
  for (std::size_t i = 0; i < splits.size(); ++i) {
    const Json& task = record.at("tasks").at(i);
    splits[i].filter = std::make_shared<const IcebergFilter>(
        version, FileTask{LoadFile(task.at(0), *version->metadata), pick(deletes, task.at(1)),
                          pick(groups, task.at(2))});
  }
}

}  // namespace skep::iceberg
