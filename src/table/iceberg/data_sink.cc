#include "table/iceberg/data_sink.h"

#include <fmt/format.h>

#include "base/transformed.h"
#include "format/iceberg/stored_forms.h"
#include "fs/paths.h"
#include "table/iceberg/metadata_files.h"

namespace skep::iceberg {

// Adds the values of the partition fields to each batch.
class DataSink::LocalRows final : public RowSink::LocalSink {
 public:
  explicit LocalRows(DataSink& sink)
      : spec_(sink.spec_),
        conformer_(sink.version_->table, *sink.version_->schema, sink.context_.settings,
                   sink.context_.warnings),
        routed_(sink.writer_.NewLocalSink()) {
    for (const PartitionField& field : spec_.fields) {
      sources_.push_back(FindById(*sink.version_->schema, field.source_id));
      keys_.push_back(std::make_unique<ColumnBuffer>(field.type, kBatchRows));
    }
  }

  void Write(const Batch& rows) override {
    Batch batch = conformer_.Conform(rows);
    for (std::size_t i = 0; i < keys_.size(); ++i) {
      batch.columns.push_back(KeyOf(batch, i));
    }
    routed_->Write(batch);
  }

  void Flush() override { routed_->Flush(); }

 private:
  ColumnView KeyOf(const Batch& batch, std::size_t field) {
    const Transform& transform = spec_.fields[field].transform;
    // Only a void transform can have lost its source.
    const ColumnView& source =
        sources_[field] ? FieldAt(batch.columns[sources_[field]->path[0]], *sources_[field])
                        : batch.columns[0];
    if (transform.kind == Transform::Kind::kIdentity) {
      return source;
    }
    keys_[field]->Clear();
    Apply(transform, source, batch.rows, *keys_[field]);
    return keys_[field]->View();
  }

  const PartitionSpec& spec_;
  RowConformer conformer_;
  std::vector<std::optional<FieldPlace>> sources_;
  std::vector<std::unique_ptr<ColumnBuffer>> keys_;
  const std::unique_ptr<LocalSink> routed_;
};

DataSink::DataSink(TableContext& context, Publication& publication, const Table& table)
    : context_(context),
      publication_(publication),
      version_(SharedVersionOf(table)),
      spec_(version_->metadata->spec()),
      files_(context, *version_, Content::kData),
      writer_(context, publication, RoutingSpec(table), RoutingStyle()) {}

WriteSpec DataSink::RoutingSpec(Table table) const {
  for (const PartitionField& field : spec_.fields) {
    if (field.type == TypeKind::kVoid || (field.transform.kind != Transform::Kind::kVoid &&
                                          !FindById(*version_->schema, field.source_id))) {
      throw Error(ErrorCode::kUnsupported,
                  fmt::format("{} is partitioned by {} of field {}, which Skep cannot compute",
                              version_->table, field.transform.text, field.source_id));
    }
  }
  table.storage.columns = version_->schema->columns;
  return {.table = std::move(table),
          .dynamic_types = Transformed(spec_.fields, &PartitionField::type)};
}

FileStyle DataSink::RoutingStyle() {
  return {.name = [this](int /*number*/) { return files_.NewName(); },
          .writer = [this](std::unique_ptr<OutputFile> file, const FileSchema& /*schema*/,
                           int /*number*/) { return files_.Start(std::move(file)); },
          .partition = std::bind_front(&DataSink::PartitionFor, this),
          .place =
              [this](const Partition& partition) { return PlaceOf(*version_, partition.location); },
          .target_size = files_.target_size()};
}

Partition DataSink::PartitionFor(const std::vector<Value>& values) {
  Partition partition{PartitionKey(spec_, values), DirectoryOf(*version_, spec_.id, values)};
  const std::scoped_lock lock(mutex_);
  partitions_.try_emplace(partition.name, values);
  return partition;
}

std::unique_ptr<RowSink::LocalSink> DataSink::NewLocalSink() {
  return std::make_unique<LocalRows>(*this);
}

std::vector<DataFile> DataSink::Finish() {
  std::vector<DataFile> described;
  for (const WrittenPartition& written : writer_.Finish()) {
    for (const StagedFile& staged : written.files) {
      described.push_back(files_.Describe(staged, written.partition.location, spec_.id,
                                          partitions_.at(written.partition.name)));
      PlanMove(publication_, staged, written.partition.location);
    }
  }
  return described;
}

std::string DirectoryOf(const Version& version, int spec_id, const std::vector<Value>& partition) {
  const std::string path = PartitionPath(version.metadata->SpecById(spec_id), partition);
  return path.empty() ? DataDirectory(version) : JoinPath(DataDirectory(version), path);
}

FilePlace PlaceOf(const Version& version, const std::string& directory) {
  return {directory, IsWithin(directory, version.paths.actual) ? version.paths.actual : directory,
          /*is_private=*/false, /*has_unique_names=*/true};
}

void PlanMove(Publication& publication, const StagedFile& file, const std::string& directory) {
  publication.MakeDirectories(directory);
  publication.Move(file.path, JoinPath(directory, file.name));
}

}  // namespace skep::iceberg
