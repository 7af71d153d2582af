#include "inspect/doctor.h"

#include <algorithm>
#include <map>
#include <utility>

#include <fmt/format.h>

#include "base/strings.h"
#include "base/transformed.h"
#include "fs/paths.h"
#include "inspect/histogram.h"
#include "inspect/remedies.h"
#include "inspect/verification.h"
#include "layout/bucket_filter.h"
#include "layout/buckets.h"
#include "layout/file_names.h"
#include "model/capabilities.h"
#include "skep/error.h"

namespace skep {
namespace {

constexpr std::int64_t kSmallShare = 8;  // Of the target size, below which a file is small.
constexpr std::int64_t kMostSpareFiles = 3;
constexpr std::int64_t kManyPartitions = 100;
constexpr std::int64_t kPartitionSkew = 10;
constexpr std::int64_t kBucketSkew = 3;
constexpr int kTooManyBuckets = 16;  // Times the suitable count.
constexpr int kTooFewBuckets = 4;
constexpr std::int64_t kManyDeltas = 10;  // As hive.compactor.delta.num.threshold.

using Names = std::vector<std::string>;
using Sizes = std::vector<std::int64_t>;

// Of those that are not 0, and the lower of two.
std::int64_t Median(Sizes sizes) {
  std::erase(sizes, 0);
  std::ranges::sort(sizes);
  return sizes.empty() ? 0 : sizes[(sizes.size() - 1) / 2];
}

// Nullopt unless the name gives one of the partition's buckets.
std::optional<int> ValidBucket(const Partition& partition, const std::string& path) {
  const std::optional<int> bucket = BucketOfFile(BaseName(path));
  return bucket && *bucket < partition.storage->bucketing.count ? bucket : std::nullopt;
}

class Examination {
 public:
  Examination(TableContext& context, const Census& census, const AskTable& ask)
      : context_(context),
        census_(census),
        table_(census.table),
        target_(context.settings.Number("skep.write.target.file.size")),
        ask_(ask) {
    Sizes file_sizes;
    for (const PartitionCensus& one : census.partitions) {
      partition_sizes_.push_back(one.bytes);
      std::ranges::transform(one.files, std::back_inserter(file_sizes), &FileInfo::size);
    }
    report_ = {.table = table_.name.ToString(),
               .files = std::ssize(file_sizes),
               .bytes = census.bytes,
               .file_sizes = Histogram(file_sizes)};
    if (table_.IsPartitioned()) {
      report_.partitions = std::ssize(census.partitions);
      report_.partition_sizes = Histogram(partition_sizes_);
    }
  }

  TableReport Run(const DoctorOptions& options) {
    if (table_.IsPartitioned()) {
      CheckDirectories();
      CheckPartitionSizes();
    }
    CapabilitiesOf(table_).is_compacted ? CheckDeltas() : CheckSmallFiles();
    CheckBucketNames();
    CheckBucketCount();
    try {
      if (options.verify && !VerifyTable(context_, table_, FilesToVerify(census_), ask_, report_)) {
        return std::move(report_);  // The rest would stop at the first damaged file.
      }
      CheckBucketSizes();
      if (options.verify) {
        VerifyBuckets();
      }
      // Reading a whole table is worth it only if it is large, or was asked about.
      if (!table_.IsPartitioned() && census_.bytes > (options.table.empty() ? target_ : 0)) {
        Propose();
      }
    } catch (const Error& error) {
      if (error.code() != ErrorCode::kCorruptFile && error.code() != ErrorCode::kUnsupported) {
        throw;
      }
      report_.findings.push_back(Unreadable(error.what()));
    }
    return std::move(report_);
  }

 private:
  void Find(std::string kind, std::string message, Names statements) {
    report_.findings.push_back({std::move(kind), std::move(message), std::move(statements)});
  }

  // The partitions that pass a test.
  Names Where(const std::function<bool(const PartitionCensus&)>& test) const {
    Names names;
    for (const PartitionCensus& one : census_.partitions) {
      if (test(one)) {
        names.push_back(one.partition.name);
      }
    }
    return names;
  }

  std::string Place(const Names& names) const {
    if (!table_.IsPartitioned()) {
      return "the table";
    }
    return names.size() == 1
               ? "partition " + names[0]
               : fmt::format("{}, such as {}", Counted(std::ssize(names), "partition"), names[0]);
  }

  void CheckDirectories() {
    const PartitionSurvey& survey = census_.survey;
    if (const Names names = Where(&PartitionCensus::missing); !names.empty()) {
      Find("missing_directories", fmt::format("There is no directory for {}.", Place(names)),
           ForgetStatements(table_, survey, names));
    }
    if (!survey.unregistered.empty()) {
      const Names names = Transformed(survey.unregistered,
                                      [](const PutPartition& one) { return one.partition.name; });
      Find("unregistered_directories",
           fmt::format("Queries miss the directory of {}, which the metastore does not know.",
                       Place(names)),
           RepairStatements(table_, survey, "ADD"));
    }
  }

  void CheckPartitionSizes() {
    const std::int64_t median = Median(partition_sizes_);
    Names coarser = FieldNames(table_.partition_columns);
    coarser.pop_back();
    const Names copy = {CopyStatement(table_, coarser, table_.storage.bucketing)};
    if (report_.partitions >= kManyPartitions && median < target_ / kSmallShare) {
      Find("too_many_partitions",
           fmt::format("There are {}, of typically {}. Dividing by '{}' is too fine.",
                       Counted(report_.partitions, "partition"), FormatBytes(median),
                       table_.partition_columns.back().name),
           copy);
    }
    const auto largest = std::ranges::max_element(census_.partitions, {}, &PartitionCensus::bytes);
    if (report_.partitions > 2 && largest->bytes > kPartitionSkew * median) {
      Find("skewed_partitions",
           fmt::format("Partition {} holds {}, where a typical one holds {}.",
                       largest->partition.name, FormatBytes(largest->bytes), FormatBytes(median)),
           copy);
    }
  }

  void CheckSmallFiles() {
    std::int64_t total = 0;
    const Names names = Where([&](const PartitionCensus& one) {
      std::map<std::optional<int>, std::int64_t> small_by_bucket;
      std::int64_t small = 0;
      for (const FileInfo& file : one.files) {
        if (file.size < target_ / kSmallShare) {
          ++small;
          ++small_by_bucket[ValidBucket(one.partition, file.path)];
        }
      }
      const bool too_many = small > kMostSpareFiles * std::ssize(small_by_bucket);
      total += too_many ? small : 0;
      return too_many;
    });
    if (!names.empty()) {
      Find("small_files",
           fmt::format("There are {} under {} in {}.", Counted(total, "small file"),
                       FormatBytes(target_ / kSmallShare), Place(names)),
           MergeStatements(table_, names));
    }
  }

  void CheckDeltas() {
    const Names names = Where([](const PartitionCensus& one) { return one.deltas >= kManyDeltas; });
    if (!names.empty()) {
      const auto most = std::ranges::max_element(census_.partitions, {}, &PartitionCensus::deltas);
      Find("piled_up_deltas",
           fmt::format("Every read must merge up to {} in {}.", Counted(most->deltas, "delta"),
                       Place(names)),
           MergeStatements(table_, names));
    }
  }

  void CheckBucketNames() {
    const Names names = Where([&](const PartitionCensus& one) {
      const auto misnamed = [&](const FileInfo& file) {
        return !ValidBucket(one.partition, file.path);
      };
      return one.partition.storage->bucketing.count > 0 && one.bytes > 0 &&
             (HasStaleBuckets(table_, one.partition) || std::ranges::any_of(one.files, misnamed));
    });
    if (!names.empty()) {
      Find("unbucketed_files",
           fmt::format("Files that were not written for the declared buckets defeat pruning in {}.",
                       Place(names)),
           CapabilitiesOf(table_).has_fixed_layout
               ? RebucketStatements(table_, table_.storage.bucketing)
               : RewriteStatements(table_, names));
    }
  }

  int SuitableCount() const { return SuitableBucketCount(Median(partition_sizes_), target_); }

  void CheckBucketCount() {
    Bucketing bucketing = table_.storage.bucketing;
    const int count = std::exchange(bucketing.count, SuitableCount());
    if (count > 0 && census_.bytes > 0 &&
        (count > kTooManyBuckets * bucketing.count || count * kTooFewBuckets <= bucketing.count)) {
      Find("bucket_count",
           fmt::format("With {}, a typical one holds {}. For files of up to {}, {} would suit.",
                       Counted(count, "bucket"), FormatBytes(Median(partition_sizes_) / count),
                       FormatBytes(target_), bucketing.count),
           RebucketStatements(table_, bucketing));
    }
  }

  // Summed over partitions, since a key that is empty or hot is so in all of them.
  void CheckBucketSizes() {
    const Bucketing& bucketing = table_.storage.bucketing;
    Sizes sizes(bucketing.count);
    for (const PartitionCensus& one : census_.partitions) {
      for (const FileInfo& file : one.files) {
        const std::optional<int> bucket = ValidBucket(one.partition, file.path);
        if (bucket && one.partition.storage->bucketing == bucketing &&
            !HasStaleBuckets(table_, one.partition)) {
          sizes[*bucket] += file.size;
        }
      }
    }
    const std::int64_t median = Median(sizes);
    if (median == 0) {
      return;
    }
    const std::int64_t empty = std::ranges::count(sizes, 0);
    if (empty * 4 > bucketing.count) {
      Find("empty_buckets",
           fmt::format("{} of {} are empty: there are too few different values of {}.", empty,
                       Counted(bucketing.count, "bucket"), Join(bucketing.columns, ", ")),
           RebucketStatements(table_, BetterBuckets()));
    }
    if (const auto largest = std::ranges::max_element(sizes); *largest > kBucketSkew * median) {
      Find("skewed_buckets",
           fmt::format("Bucket {} holds {}, where a typical one holds {}.", largest - sizes.begin(),
                       FormatBytes(*largest), FormatBytes(median)),
           RebucketStatements(table_, BetterBuckets()));
    }
  }

  // On the column with the most values.
  Bucketing BetterBuckets() {
    Bucketing bucketing = table_.storage.bucketing;
    bucketing.count = SuitableCount();
    const auto& columns = Measured().cardinalities;
    if (!columns.empty()) {
      bucketing.columns = {std::ranges::max(columns, {}, &ColumnCardinality::distinct).column};
    }
    return bucketing;
  }

  // The number of rows that are not in the bucket of their file, by the file's URI.
  std::map<std::string, std::int64_t> MisplacedRows(const Bucketing& bucketing) const {
    const std::string query = fmt::format(
        "SELECT f, b, count(*) FROM (SELECT INPUT__FILE__NAME AS f, {} AS b FROM {}) t GROUP BY f, "
        "b",
        BucketExpression(table_, bucketing), QuotedName(table_));
    std::map<std::string, std::int64_t> rows;
    for (const std::vector<Value>& row : ask_(query)) {
      const std::optional<int> bucket = BucketOfFile(BaseName(row[0].string()));
      rows[row[0].string()] += bucket && *bucket != row[1].int64() ? row[2].int64() : 0;
    }
    return rows;
  }

  void VerifyBuckets() {
    std::map<std::pair<int, Names>, std::map<std::string, std::int64_t>> by_bucketing;
    std::int64_t total = 0;
    std::string example;
    const Names names = Where([&](const PartitionCensus& one) {
      if (one.files.empty() || ReliableBucketColumns(table_, one.partition).empty()) {
        return false;
      }
      const Bucketing& bucketing = one.partition.storage->bucketing;
      const auto [misplaced, is_new] =
          by_bucketing.try_emplace({bucketing.count, bucketing.columns});
      if (is_new) {
        misplaced->second = MisplacedRows(bucketing);
      }
      const std::int64_t before = total;
      for (const FileInfo& file : one.files) {
        total += misplaced->second[LocationUri(file.path)];
        example = example.empty() && total > 0 ? file.path : example;
      }
      return total > before;
    });
    if (!names.empty()) {
      Find("misplaced_rows",
           fmt::format("Queries that prune buckets can miss {} in the wrong bucket, in {}. See {}.",
                       Counted(total, "row"), Place(names), example),
           RewriteStatements(table_, names));
    }
  }

  // Has only its rows and cardinalities.
  const LayoutProposal& Measured() {
    if (measured_) {
      return *measured_;
    }
    LayoutProposal measured;
    std::string list = "count(*)";
    for (const Field& column : table_.storage.columns) {
      if (IsKeyType(column.type)) {
        measured.cardinalities.push_back({column.name});
        list += fmt::format(", count(DISTINCT {})", QuoteName(column.name));
      }
    }
    const std::vector<Value> counts =
        ask_(fmt::format("SELECT {} FROM {}", list, QuotedName(table_))).at(0);
    measured.rows = counts[0].int64();
    for (std::size_t i = 1; i < counts.size(); ++i) {
      measured.cardinalities[i - 1].distinct = counts[i].int64();
    }
    return measured_.emplace(std::move(measured));
  }

  void Propose() {
    LayoutProposal proposal = Measured();
    ChooseLayout(table_, census_.bytes, target_, proposal);
    if (!proposal.statement.empty()) {
      report_.proposal = std::move(proposal);
    }
  }

  TableContext& context_;
  const Census& census_;
  const Table& table_;
  const std::int64_t target_;
  const AskTable& ask_;
  Sizes partition_sizes_;
  std::optional<LayoutProposal> measured_;
  TableReport report_;
};

}  // namespace

TableReport Examine(TableContext& context, const Census& census, const DoctorOptions& options,
                    const AskTable& ask) {
  return Examination(context, census, ask).Run(options);
}

}  // namespace skep
