#include "jobs/job_messages.h"

#include <memory>
#include <string_view>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "metastore/records.h"
#include "skep/skep.h"
#include "table/cbor.h"
#include "table/kinds/kinds.h"

// Version 3.12.0 of the library cannot read an optional.
template <>
struct nlohmann::adl_serializer<std::optional<std::int64_t>> {
  static void to_json(json& record, const std::optional<std::int64_t>& number) {
    record = number ? json(*number) : json();
  }
  static void from_json(const json& record, std::optional<std::int64_t>& number) {
    number = record.is_null() ? std::nullopt : std::optional(record.get<std::int64_t>());
  }
};

namespace skep {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ByteRange, offset, length)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(FileSplit, path, file_size, range)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ReadTask, query, database, now, splits, files)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TableName, database, table)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(WriteJob, transaction, table, overwrite)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Partition, name)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(StagedFile, path, name, bytes, rows, directory)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(WrittenPartition, partition, files, version_directory)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Upload, id, token, parts)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TaskOutput, job, write_id, partitions, uploads)

namespace {

using Json = nlohmann::json;

constexpr std::string_view kReadTask = "read task";
constexpr std::string_view kWriteJob = "write job";
constexpr std::string_view kTaskOutput = "task output";

// With this for a warehouse, every path stays absolute.
const Records& WholePaths() {
  static const Records kRecords("/");
  return kRecords;
}

std::string HeadingOf(std::string_view kind) {
  return fmt::format("{} of Skep {}", kind, Version());
}

std::string Wrap(std::string_view kind, Json record) {
  record["heading"] = HeadingOf(kind);
  return ToBytes(record);
}

template <class Read>
std::invoke_result_t<Read, Json> Unwrap(std::string_view kind, std::string_view bytes,
                                        const Read& read) {
  try {
    const Json record = Json::from_cbor(bytes);
    if (const std::string heading = record.at("heading"); heading != HeadingOf(kind)) {
      throw Error(ErrorCode::kInvalid,
                  fmt::format("expected a {}, but found a {}", HeadingOf(kind), heading),
                  "Install one version of Skep on the driver and on every executor.");
    }
    return read(record);
  } catch (const Json::exception&) {
    throw Error(ErrorCode::kInvalid, "a message between the processes of a job is damaged",
                "Check that the driver and every executor have one version of Skep.");
  }
}

}  // namespace

// Splits name their partitions, and partitions their storage, by number, since many share one.
std::string Encode(const ReadTask& task) {
  Json record = task;
  record["table"] = WholePaths().Store(task.table);
  record["filters"] = TableFormatOf(task.table).StoreFilters(task.splits);
  std::map<const Partition*, std::size_t> partitions;
  std::map<const Storage*, std::size_t> storages;
  for (std::size_t i = 0; i < task.splits.size(); ++i) {
    const Partition& partition = *task.splits[i].partition;
    if (storages.try_emplace(partition.storage.get(), storages.size()).second) {
      record["storages"].push_back(WholePaths().Store(*partition.storage));
    }
    if (partitions.try_emplace(&partition, partitions.size()).second) {
      record["partitions"].push_back({{"name", partition.name},
                                      {"location", partition.location},
                                      {"storage", storages[partition.storage.get()]}});
    }
    record["splits"][i]["partition"] = partitions[&partition];
  }
  return Wrap(kReadTask, std::move(record));
}

std::string Encode(const WriteJob& job) {
  return Wrap(kWriteJob, job);
}

std::string Encode(const TaskOutput& output) {
  return Wrap(kTaskOutput, output);
}

ReadTask DecodeReadTask(std::string_view bytes) {
  return Unwrap(kReadTask, bytes, [](const Json& record) {
    auto task = record.get<ReadTask>();
    task.table = WholePaths().Load<Table>(record.at("table"));
    std::vector<std::shared_ptr<const Storage>> storages;
    for (const Json& storage : record.at("storages")) {
      storages.push_back(std::make_shared<const Storage>(WholePaths().Load<Storage>(storage)));
    }
    std::vector<std::shared_ptr<const Partition>> partitions;
    for (const Json& one : record.at("partitions")) {
      partitions.push_back(std::make_shared<const Partition>(one.at("name"), one.at("location"),
                                                             storages.at(one.at("storage"))));
    }
    for (std::size_t i = 0; i < task.splits.size(); ++i) {
      task.splits[i].partition = partitions.at(record["splits"][i].at("partition"));
    }
    TableFormatOf(task.table).LoadFilters(record.at("filters").get<std::string>(), task.splits);
    return task;
  });
}

WriteJob DecodeWriteJob(std::string_view bytes) {
  return Unwrap(kWriteJob, bytes, [](const Json& record) { return record.get<WriteJob>(); });
}

TaskOutput DecodeTaskOutput(std::string_view bytes) {
  return Unwrap(kTaskOutput, bytes, [](const Json& record) { return record.get<TaskOutput>(); });
}

}  // namespace skep
