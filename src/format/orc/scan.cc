// Reading ORC files for one query.

#include <algorithm>
#include <map>
#include <mutex>
#include <numeric>
#include <utility>

#include "base/sole_owner.h"
#include "format/orc/column_reader.h"
#include "format/orc/orc_format.h"
#include "format/orc/stripe_reader.h"
#include "format/orc/types.h"

namespace skep::orc_format {
namespace {

struct ScanOptions {
  ReadOptions read;
  ReadChoices choices;
  std::unique_ptr<ScanLosses> losses = std::make_unique<ScanLosses>();
};

// One of the library's batches, which the vectors that point into it own together.
using BatchOwner = OwningBuffer<std::unique_ptr<orc::ColumnVectorBatch>>;

class EmptyReader final : public FileReader {
 public:
  bool Next(duckdb::DataChunk& /*chunk*/) override { return false; }
};

class Reader final : public FileReader {
 public:
  Reader(std::unique_ptr<InputFile> file, std::shared_ptr<const Tail> tail,
         std::span<const Stripe> stripes, std::shared_ptr<const ScanOptions> options)
      : file_(std::move(file)),
        tail_(std::move(tail)),
        options_(std::move(options)),
        stripes_(*file_, *tail_, stripes, options_->read, options_->choices) {
    static const std::vector<Field> kEventFields = EventFields();
    const std::vector<Field>& fields = options_->read.schema.columns;
    for (const std::size_t index : options_->read.projection) {
      const Field& field =
          index < fields.size() ? fields[index] : kEventFields.at(index - fields.size());
      columns_.push_back(MakeColumnReader(stripes_.plan().column(index), options_->choices.zone,
                                          {options_->losses.get(), &field, &file_->path()}));
    }
  }

  bool Next(duckdb::DataChunk& chunk) override {
    return BlameFile(file_->path(), [&] {
      while (in_stripe_ || stripes_.NextStripe()) {
        in_stripe_ = ReadBatch(chunk);
        if (in_stripe_) {
          return true;
        }
      }
      return false;
    });
  }

 private:
  using Owner = duckdb::buffer_ptr<duckdb::VectorBuffer>;

  // A pipeline lets go of one chunk only after it has fetched the next.
  static constexpr std::size_t kPooledBatches = 3;

  bool ReadBatch(duckdb::DataChunk& chunk) {
    const Owner owner = UnusedBatch();
    orc::ColumnVectorBatch* root = static_cast<BatchOwner&>(*owner).owned.get();
    const std::size_t rows = stripes_.Read(root);
    if (rows == 0) {
      return false;
    }
    const FilePlan& plan = stripes_.plan();
    const BatchContext context{owner, stripes_.clock()};
    for (std::size_t i = 0; i < columns_.size(); ++i) {
      const std::size_t index = options_->read.projection[i];
      const ColumnPlan& column = plan.column(index);
      orc::ColumnVectorBatch* parent = root;
      if (column.source != nullptr && plan.IsInsideRow(index)) {
        parent = static_cast<orc::StructVectorBatch*>(root)->fields[plan.row_slot()];
      }
      columns_[i]->Read(FieldBatch(parent, column), rows, context, chunk.data[i]);
    }
    if (options_->read.row_numbers) {
      auto* numbers = duckdb::FlatVector::GetData<std::int64_t>(chunk.data[columns_.size()]);
      std::iota(numbers, numbers + rows, stripes_.row_number());
    }
    chunk.SetCardinality(rows);
    return true;
  }

  // A batch that no vector points into.
  Owner UnusedBatch() {
    for (const Owner& owner : batches_) {
      if (IsSoleOwner(owner)) {
        return owner;
      }
    }
    Owner owner = duckdb::make_buffer<BatchOwner>(stripes_.MakeBatch());
    // The library marks an unsized decimal that overflows as NULL, and never clears the mark.
    if (!stripes_.plan().unsized_decimal_scale()) {
      if (batches_.size() == kPooledBatches) {
        batches_.erase(batches_.begin());
      }
      batches_.push_back(owner);
    }
    return owner;
  }

  std::unique_ptr<InputFile> file_;
  std::shared_ptr<const Tail> tail_;
  std::shared_ptr<const ScanOptions> options_;
  StripeReader stripes_;
  std::vector<std::unique_ptr<ColumnReader>> columns_;
  std::vector<Owner> batches_;
  bool in_stripe_ = false;
};

// Reads a file's tail once for all its ranges, and forgets it when they have covered the file.
class TailCache {
 public:
  std::shared_ptr<const Tail> Get(InputFile& file, ByteRange range) {
    const std::shared_ptr<Entry> entry = EntryFor(file, range);
    const std::lock_guard lock(entry->mutex);
    if (!entry->tail) {
      entry->tail = std::make_shared<const Tail>(ReadTail(file));
    }
    return entry->tail;
  }

 private:
  struct Entry {
    std::int64_t covered = 0;  // Guarded by the cache's mutex.
    std::mutex mutex;
    std::shared_ptr<const Tail> tail;
  };

  std::shared_ptr<Entry> EntryFor(const InputFile& file, ByteRange range) {
    const std::lock_guard lock(mutex_);
    const auto [place, added] = entries_.try_emplace({file.path(), file.size()});
    if (added) {
      place->second = std::make_shared<Entry>();
    }
    std::shared_ptr<Entry> entry = place->second;
    entry->covered += std::min(range.length, file.size());
    if (entry->covered >= file.size()) {
      entries_.erase(place);
    }
    return entry;
  }

  std::mutex mutex_;
  std::map<std::pair<std::string, std::int64_t>, std::shared_ptr<Entry>> entries_;
};

std::span<const Stripe> StripesIn(const Tail& tail, ByteRange range, std::int64_t file_size) {
  const auto from = [&](std::int64_t offset) {
    return std::ranges::lower_bound(tail.stripes, offset, {}, &Stripe::offset);
  };
  return {from(range.offset), from(range.offset + std::min(range.length, file_size))};
}

class Scan final : public FormatScan {
 public:
  explicit Scan(std::shared_ptr<const ScanOptions> options) : options_(std::move(options)) {}

  bool IsSplittable(const std::string& /*path*/) const override { return true; }

  std::unique_ptr<FileReader> Open(std::unique_ptr<InputFile> file, ByteRange range) override {
    if (file->size() == 0) {
      return std::make_unique<EmptyReader>();
    }
    const std::string path = file->path();
    return BlameFile(path, [&]() -> std::unique_ptr<FileReader> {
      const std::shared_ptr<const Tail> tail = tails_.Get(*file, range);
      const std::span<const Stripe> stripes = StripesIn(*tail, range, file->size());
      if (stripes.empty()) {
        return std::make_unique<EmptyReader>();
      }
      return std::make_unique<Reader>(std::move(file), tail, stripes, options_);
    });
  }

  std::vector<ReadStep> PlanReads(std::unique_ptr<InputFile> file, ByteRange range,
                                  const FetchNow& fetch) override {
    return BlameFile(file->path(), [&] {
      const Tail tail = ReadTail(*file);
      const std::span<const Stripe> stripes = StripesIn(tail, range, file->size());
      return StripeReader(*file, tail, stripes, options_->read, options_->choices).PlanReads(fetch);
    });
  }

  void Report(Warnings& warnings) const override {
    options_->losses->Report(options_->read.schema.table, warnings);
  }

 private:
  std::shared_ptr<const ScanOptions> options_;
  TailCache tails_;
};

}  // namespace

std::unique_ptr<FormatScan> MakeScan(ReadOptions options) {
  ReadChoices choices = ChooseForReading(options.schema);
  return std::make_unique<Scan>(
      std::make_shared<const ScanOptions>(ScanOptions{std::move(options), std::move(choices)}));
}

}  // namespace skep::orc_format
