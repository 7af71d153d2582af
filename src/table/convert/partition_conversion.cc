#include "table/convert/partition_conversion.h"

#include <chrono>
#include <mutex>
#include <numeric>

#include <fmt/format.h>

#include "base/strings.h"
#include "base/transformed.h"
#include "format/losses.h"
#include "format/orc/orc_files.h"
#include "fs/paths.h"
#include "fs/trees.h"
#include "settings/resources.h"
#include "table/acid/acid_scan.h"
#include "table/acid/acid_splits.h"
#include "table/convert/file_fate.h"
#include "table/convert/source_rows.h"
#include "table/file_formats.h"
#include "table/iceberg/data_files.h"
#include "table/iceberg/file_scan.h"
#include "table/scan/listing.h"
#include "table/scan/split_files.h"
#include "table/write/file_merging.h"
#include "table/write/file_series.h"

namespace skep {
namespace {

using iceberg::DataFile;
using iceberg::FileTask;
using Action = FileGroup::Action;

class Stopwatch {
 public:
  // Adds the time since the last call.
  void Charge(double& seconds) {
    const auto now = std::chrono::steady_clock::now();
    seconds += std::chrono::duration<double>(now - std::exchange(start_, now)).count();
  }

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

// A file that may get by without a rewrite.
struct Candidate {
  const FileSplit* split;
  FileFate fate;
  std::optional<std::string> must_copy;  // The reason.
  SourceRows::Findings source;
  iceberg::Positions deleted;
  FileTask task;
  std::vector<std::string>
      written;  // The paths of the data file, unless it is kept, and of its deletes.
};

// A wrong guess would be made permanent.
void RefuseJulianDays(const SourceRows::Findings& found, const FileSplit& split) {
  if (found.has_julian_days) {
    throw Error(ErrorCode::kInvalid,
                split.path + " has dates before 1582, and does not say in which calendar",
                "SET orc.proleptic.gregorian.default=true if Hive 3.1 wrote it, or false if Hive 2 "
                "or Spark 2 did.");
  }
}

class PartitionConverter {
 public:
  PartitionConverter(TableContext& context, const ConversionSetting& setting,
                     const Partition& partition, std::size_t threads)
      : context_(context),
        setting_(setting),
        partition_(partition),
        threads_(threads),
        rows_(context, setting.source, partition, setting.target),
        data_(context, setting.target, iceberg::Content::kData),
        deletes_(context, setting.target, iceberg::Content::kPositionDeletes),
        files_(context),
        events_(context, files_,
                {.schema = SchemaForReading(setting.source, *partition.storage, context.settings)},
                /*with_ids=*/false),
        result_{.mapping = MappingForFiles(setting.source, *setting.target.schema)} {
    const std::string path =
        iceberg::PartitionPath(setting.target.metadata->spec(), rows_.partition_values());
    directory_ = path.empty() ? setting.directory : JoinPath(setting.directory, path);
  }

  ConvertedPartition Run(std::span<const FileSplit> files) && {
    CheckPermissions();
    std::vector<Candidate> candidates(files.size());
    ForEach(candidates, [&](Candidate& one, std::size_t threads) {
      one.split = &files[&one - candidates.data()];
      Survey(one, threads);
    });
    clock_.Charge(result_.seconds_checking);
    const auto is_reused = [](const Candidate& one) {
      return !one.fate.must_rewrite && one.source.digest.rows > 0;
    };
    if (!setting_.is_dry_run) {
      ParallelFor(candidates.size(), threads_ + 1, [&](std::size_t i) {
        if (is_reused(candidates[i])) {
          Place(candidates[i]);
        }
      });
    }
    clock_.Charge(result_.seconds_writing);
    for (const Candidate& one : candidates) {
      if (is_reused(one) && !one.fate.has_events) {
        AddSpellings(result_.mapping, one.fate.columns);
      }
    }
    ReadWith(result_.mapping);
    ForEach(candidates, [&](Candidate& one, std::size_t threads) {
      if (is_reused(one)) {
        Compare(one, threads);
      }
    });
    clock_.Charge(result_.seconds_checking);
    std::vector<FileSplit> to_rewrite;
    for (Candidate& one : candidates) {
      one.fate.must_rewrite ? to_rewrite.push_back(*one.split) : Accept(one);
      Count(one);
    }
    Rewrite(to_rewrite);
    return std::move(result_);
  }

 private:
  // Few files are each read by all the threads, and many by one each.
  void ForEach(std::vector<Candidate>& all,
               const std::function<void(Candidate&, std::size_t)>& work) const {
    const bool are_many = all.size() >= 4 * threads_;
    ParallelFor(all.size(), are_many ? threads_ : 1,
                [&](std::size_t i) { work(all[i], are_many ? 1 : threads_); });
  }

  std::optional<std::string> WhyNotKept(const Candidate& one) const {
    if (one.fate.has_events || !setting_.is_in_place) {
      return one.fate.has_events ? "their rows lie inside ACID events"
                                 : "the new table lies elsewhere";
    }
    // The catalog will know only the table's directory, so nothing would keep them from deletion.
    if (!IsWithin(one.split->path, setting_.source.location)) {
      return "they lie outside the table's directory";
    }
    // Deletes name a file by its path alone.
    return setting_.shared_files.contains(one.split->path)
               ? std::optional("several partitions share them")
               : std::nullopt;
  }

  void Survey(Candidate& one, std::size_t threads) {
    const FileSplit& split = *one.split;
    one.fate = JudgeFile(context_, setting_.source, split);
    if (one.fate.must_rewrite) {
      if (one.fate.calendar_is_unknown) {
        RefuseJulianDays(rows_.Read({&split, 1}, threads, false, [](const Batch&) {}), split);
      }
      return;
    }
    one.must_copy = WhyNotKept(one);
    iceberg::ColumnMeter meter(*setting_.target.schema, setting_.target.metadata->properties);
    one.source =
        rows_.Read({&split, 1}, threads, false, [&](const Batch& batch) { meter.Add(batch); });
    if (one.fate.calendar_is_unknown) {
      RefuseJulianDays(one.source, split);
    }
    if (split.filter) {
      one.deleted = events_.FindUnseenRows(split, context_.fs.Open(split.path));
    }
    const std::int64_t rows = one.source.digest.rows + std::ssize(one.deleted);

    if (one.source.has_lost_values) {
      one.fate.must_rewrite = "they have values that Iceberg cannot hold";
    } else if (one.source.has_old_times) {
      one.fate.must_rewrite =
          "they have dates before 1582 or timestamps before 1900, which engines read differently";
    } else if (!one.deleted.empty() && SourceOf(split).has_events && SourceOf(split).mixes_writes) {
      one.fate.must_rewrite = "they may hold rows of aborted writes";
    } else if (one.source.digest.rows > 0 && std::ssize(one.deleted) > rows / 2) {
      one.fate.must_rewrite = "most of their rows are deleted";
    }
    one.task.sequence = 1;
    one.task.file = {.path = LocationUri(split.path),
                     .format = ToUpper(FormatName(*partition_.storage)),
                     .partition = rows_.partition_values(),
                     .rows = rows,
                     .size = split.file_size,
                     .metrics = meter.Metrics()};
    // The counts would have to include the deleted rows.
    for (iceberg::ColumnMetrics& metrics : one.task.file.metrics) {
      if (!one.deleted.empty()) {
        metrics.values = metrics.nulls = metrics.nans = std::nullopt;
      }
    }
  }

  std::unique_ptr<OutputFile> Create(const std::string& name) {
    std::call_once(has_directory_, [&] { MakeDirectories(context_.fs, directory_); });
    return context_.fs.Create(JoinPath(directory_, name));
  }

  void CheckPermissions() const {
    const Table& table = setting_.source;
    constexpr const char* kSetting = "skep.convert.ignore.permissions";
    if (setting_.is_in_place && !context_.settings.Flag(kSetting) &&
        context_.fs.AccessRules(partition_.location) != context_.fs.AccessRules(table.location)) {
      throw Error(
          ErrorCode::kInvalid,
          fmt::format(
              "{} has other permissions than its table's directory, and its rows would get those",
              partition_.location),
          fmt::format("Iceberg has no permissions by partition. To accept that, SET {}=true.",
                      kSetting));
    }
  }

  void Place(Candidate& one) {
    context_.cancellation.ThrowIfRequested();
    DataFile& file = one.task.file;
    if (one.must_copy) {
      const std::string name = data_.NewName();
      const auto output = Create(name.substr(0, name.rfind('.') + 1) + ToLower(file.format));
      const auto input = context_.fs.Open(one.split->path);
      if (one.fate.has_events) {
        file.size = UnwrapOrcEvents(*input, *output,
                                    FieldsInSchema(one.fate.columns, *setting_.target.schema));
      } else {
        CopyContent(*input, *output);
      }
      file.path = setting_.target.paths.Record(one.written.emplace_back(output->path()));
    }
    if (!one.deleted.empty()) {
      StagedFile staged{.name = deletes_.NewName(), .rows = std::ssize(one.deleted)};
      auto output = Create(staged.name);
      staged.path = one.written.emplace_back(output->path());
      const auto writer = deletes_.Start(std::move(output));
      iceberg::WritePositions({{file.path, one.deleted}},
                              [&](const Batch& batch) { writer->Write(batch); });
      staged.bytes = writer->Close();
      iceberg::ListedFile listed;
      listed.file = deletes_.Describe(staged, directory_, 0, file.partition);
      one.task.position_deletes = {std::make_shared<const iceberg::ListedFile>(std::move(listed))};
    }
  }

  void ReadWith(const std::vector<MappedName>& mapping) {
    const auto metadata = std::make_shared<iceberg::Metadata>(*setting_.target.metadata);
    metadata->SetNameMapping(mapping);
    reading_ = iceberg::CurrentVersion(setting_.target.table, metadata, setting_.target.paths);
  }

  RowDigest ReadBack(
      const FileTask& task, const std::string& path, std::size_t threads,
      const std::shared_ptr<const iceberg::Positions>& more_deletes = nullptr) const {
    iceberg::FileScan::Options options;
    options.read.projection.resize(reading_.schema->columns.size());
    std::iota(options.read.projection.begin(), options.read.projection.end(), 0);
    iceberg::FileScan scan(context_, reading_, std::move(options));
    const std::int64_t share = ChooseSplitSize(task.file.size, threads);
    std::vector<RowDigest> parts((task.file.size + share - 1) / share);
    ParallelFor(parts.size(), threads, [&](std::size_t i) {
      const ByteRange range{static_cast<std::int64_t>(i) * share, share};
      ForEachBatch(context_, *scan.Open(task, context_.fs.Open(path), range, more_deletes),
                   FieldTypes(reading_.schema->columns),
                   [&](const Batch& batch) { parts[i] += DigestOf(batch); });
    });
    return std::accumulate(parts.begin(), parts.end(), RowDigest(),
                           [](RowDigest sum, const RowDigest& part) { return sum += part; });
  }

  // A dry run has no copy to read, and trusts one.
  void Compare(Candidate& one, std::size_t threads) const {
    if (setting_.is_dry_run && one.fate.has_events) {
      return;
    }
    const bool is_new = !setting_.is_dry_run && one.must_copy;
    const auto unwritten =
        setting_.is_dry_run ? std::make_shared<const iceberg::Positions>(one.deleted) : nullptr;
    if (ReadBack(one.task, is_new ? one.written[0] : one.split->path, threads, unwritten) !=
        one.source.digest) {
      one.fate.must_rewrite = "Iceberg would read other values from them than Hive does";
      for (const std::string& path : one.written) {
        context_.fs.Remove(path);
      }
    }
  }

  void Accept(Candidate& one) {
    if (one.source.digest.rows == 0) {
      return;
    }
    result_.digest += one.source.digest;
    if (!one.must_copy) {
      result_.kept.insert(one.split->path);
    }
    result_.files.push_back(std::move(one.task.file));
    for (const iceberg::DeletePtr& deletes : one.task.position_deletes) {
      result_.files.push_back(deletes->file);
    }
  }

  void Count(const Candidate& one) {
    FileGroup group{Action::kKeep, "", 1, one.split->file_size};
    if (one.fate.must_rewrite) {
      group.action = Action::kRewrite;
      group.reason = *one.fate.must_rewrite;
    } else if (one.source.digest.rows == 0) {
      group.action = Action::kLeaveOut;
      group.reason = "they have no rows";
    } else if (one.must_copy) {
      group.action = Action::kCopy;
      group.reason = *one.must_copy;
    }
    AddGroup(result_.groups, group);
  }

  void Rewrite(std::span<const FileSplit> files) {
    if (files.empty()) {
      return;
    }
    FileSeries series(
        [&] {
          StagedFile staged{.name = data_.NewName()};
          auto output = Create(staged.name);
          staged.path = output->path();
          return FileSeries::NewFile{std::move(staged), data_.Start(std::move(output))};
        },
        data_.target_size(), context_);
    const bool is_lossless = setting_.replaces_source && !context_.settings.Flag(kLossyRewrites);
    const RowDigest source = rows_
                                 .Read(files, threads_, is_lossless,
                                       [&](const Batch& batch) {
                                         if (!setting_.is_dry_run) {
                                           series.Write(batch);
                                         }
                                       })
                                 .digest;
    const std::vector<StagedFile> written = series.Finish();
    clock_.Charge(result_.seconds_writing);
    RowDigest found;
    for (const StagedFile& staged : written) {
      FileTask task;
      task.sequence = 1;
      task.file = result_.files.emplace_back(
          data_.Describe(staged, directory_, 0, rows_.partition_values()));
      found += ReadBack(task, staged.path, threads_);
    }
    clock_.Charge(result_.seconds_checking);
    if (found != source && !setting_.is_dry_run) {
      throw Error(
          ErrorCode::kCorruptFile,
          fmt::format("the rewritten files of {} do not hold its rows: {} with the checksum "
                      "{:016x} became {} with {:016x}",
                      Lock{{}, setting_.source.name, partition_.name}.Describe(),
                      Counted(source.rows, "row"), source.checksum, found.rows, found.checksum),
          "Try TBLPROPERTIES ('write.format.default'='parquet').");
    }
    result_.digest += source;
  }

  TableContext& context_;
  const ConversionSetting& setting_;
  const Partition& partition_;
  const std::size_t threads_;
  const SourceRows rows_;
  iceberg::DataFileWriters data_;
  iceberg::DataFileWriters deletes_;
  SplitFiles files_;
  AcidScan events_;
  ConvertedPartition result_;
  std::string directory_;
  std::once_flag has_directory_;
  iceberg::Version reading_;  // The target, with this partition's name mapping.
  Stopwatch clock_;
};

}  // namespace

ConvertedPartition ConvertPartition(TableContext& context, const ConversionSetting& setting,
                                    std::span<const FileSplit> files, std::size_t threads) {
  return PartitionConverter(context, setting, *files[0].partition, threads).Run(files);
}

}  // namespace skep
