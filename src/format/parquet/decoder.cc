#include "format/parquet/decoder.h"

#include <array>
#include <deque>
#include <mutex>
#include <utility>

#include <duckdb/main/client_context.hpp>
#include <duckdb/main/client_data.hpp>
#include <parquet_crypto.hpp>
#include <parquet_reader.hpp>
#include <reader/list_column_reader.hpp>
#include <reader/struct_column_reader.hpp>
#include <thrift_tools.hpp>

#include "format/parquet/int96.h"
#include "format/parquet/plain_pages.h"
#include "format/vectors.h"
#include "skep/error.h"

namespace skep::parquet {
namespace {

using duckdb::ColumnReader;
using duckdb::idx_t;
using duckdb::ParquetColumnSchema;
using duckdb::ParquetExtraTypeInfo;

// A file system in which every path names one file, or an empty one if that is null.
class OneFileSystem final : public duckdb::FileSystem {
 public:
  explicit OneFileSystem(InputFile* file) : file_(file) {}

  duckdb::unique_ptr<duckdb::FileHandle> OpenFile(
      const std::string& path, duckdb::FileOpenFlags flags,
      duckdb::optional_ptr<duckdb::FileOpener> /*opener*/) override {
    return duckdb::make_uniq<Handle>(*this, path, flags);
  }
  void Read(duckdb::FileHandle& /*handle*/, void* buffer, std::int64_t size,
            idx_t offset) override {
    Check(file_ != nullptr, "DuckDB reads no footer of its own");
    file_->ReadAt(static_cast<std::int64_t>(offset),
                  {static_cast<char*>(buffer), static_cast<std::size_t>(size)});
  }
  std::int64_t GetFileSize(duckdb::FileHandle& /*handle*/) override {
    return file_ != nullptr ? file_->size() : 0;
  }
  duckdb::timestamp_t GetLastModifiedTime(duckdb::FileHandle& /*handle*/) override {
    return duckdb::timestamp_t(0);
  }
  bool CanSeek() override { return true; }
  bool OnDiskFile(duckdb::FileHandle& /*handle*/) override { return true; }
  std::string GetName() const override { return "Skep"; }

 private:
  struct Handle final : duckdb::FileHandle {
    using FileHandle::FileHandle;
    void Close() override {}
  };

  InputFile* file_;
};

// The handle that DuckDB's readers want. Its cache entry is its own, so that nothing about the file
// stays in the database.
struct FileAdapter {
  FileAdapter(InputFile* file, duckdb::DatabaseInstance& database)
      : file_system(file),
        caching_file_system(file_system, database),
        cache_entry(file != nullptr ? file->path() : ""),
        handle({}, caching_file_system, cache_entry.path, duckdb::FileFlags::FILE_FLAGS_READ,
               nullptr, cache_entry) {}

  OneFileSystem file_system;
  duckdb::CachingFileSystem caching_file_system;
  duckdb::ExternalFileCache::CachedFile cache_entry;
  duckdb::CachingFileHandle handle;
};

ParquetExtraTypeInfo DecimalEncoding(thrift::Type::type physical) {
  switch (physical) {
    case thrift::Type::INT32:
      return ParquetExtraTypeInfo::DECIMAL_INT32;
    case thrift::Type::INT64:
      return ParquetExtraTypeInfo::DECIMAL_INT64;
    default:
      return ParquetExtraTypeInfo::DECIMAL_BYTE_ARRAY;
  }
}

// Before each read, DuckDB's reader skips rows even if there are none to skip, and reads its
// elements to do so. That doubles the work at each level of nested lists.
class ListReader final : public duckdb::ListColumnReader {
 public:
  using ListColumnReader::ListColumnReader;

  void ApplyPendingSkips(duckdb::data_ptr_t definitions, duckdb::data_ptr_t repetitions) override {
    if (pending_skips > 0) {
      ListColumnReader::ApplyPendingSkips(definitions, repetitions);
    }
  }
};

class FileDecoder final : public Decoder {
 public:
  FileDecoder(const duckdb::ParquetReader& owner, duckdb::DatabaseInstance& database,
              InputFile& file, std::span<const ColumnPlan> plans)
      : owner_(owner),
        plans_(plans),
        path_(file.path()),
        plain_pages_(file),
        adapter_(&plain_pages_, database),
        protocol_(std::make_shared<duckdb::ThriftFileTransport>(adapter_.handle, false)) {}

  void StartRowGroup(const thrift::RowGroup& group) override {
    // A reader that did not reach the end of its row group would go on with the page it was in.
    readers_.clear();
    schemas_.clear();
    plain_pages_.Clear();
    extended_.clear();
    group_ = &group;
    for (const ColumnPlan& plan : plans_) {
      readers_.push_back(plan.shape != nullptr ? MakeReader(plan) : nullptr);
    }
    for (const auto& reader : readers_) {
      if (reader) {
        reader->InitializeRead(/*row_group_index=*/0, extended_.empty() ? group.columns : extended_,
                               protocol_);
      }
    }
  }

  void Decode(std::size_t column, std::size_t rows, ChosenRows chosen,
              duckdb::Vector& out) override {
    ColumnReader& reader = *readers_[column];
    if (!chosen.empty() && !out.GetType().IsNested()) {
      const duckdb::SelectionVector selection(const_cast<std::uint32_t*>(chosen.data()));
      reader.Select(rows, definitions_.data(), repetitions_.data(), out, selection, chosen.size());
    } else if (reader.Read(rows, definitions_.data(), repetitions_.data(), out) != rows) {
      ThrowCorrupt(path_, "a column has fewer rows than its row group");
    }
  }

  void Skip(std::size_t column, std::size_t rows) override { readers_[column]->Skip(rows); }

 private:
  // A chunk that is read through plain_pages_ is listed after the group's own, once for each
  // reader.
  idx_t ChunkFor(const Shape& leaf) {
    const thrift::ColumnChunk& chunk = group_->columns[leaf.chunk];
    if (!NeedsPlainPages(chunk)) {
      return leaf.chunk;
    }
    if (extended_.empty()) {
      extended_ = group_->columns;
    }
    plain_pages_.Add(extended_.emplace_back(chunk), leaf);
    return extended_.size() - 1;
  }

  duckdb::unique_ptr<ColumnReader> MakeReader(const ColumnPlan& plan) {
    const Shape& shape = *plan.shape;
    ParquetColumnSchema& schema = schemas_.emplace_back();
    schema.name = shape.name;
    schema.max_define = shape.definition_level;
    schema.max_repeat = shape.repetition_level;
    schema.column_index = shape.chunk;
    schema.schema_type = duckdb::ParquetColumnSchemaType::COLUMN;
    schema.type = DuckDbType(plan.stored);
    if (shape.kind == Shape::Kind::kLeaf) {
      schema.column_index = ChunkFor(shape);
      return MakeLeafReader(plan, schema);
    }
    if (shape.kind == Shape::Kind::kList) {
      return duckdb::make_uniq<ListReader>(owner_, schema, MakeReader(plan.members[0]));
    }
    duckdb::vector<duckdb::unique_ptr<ColumnReader>> fields;
    for (const ColumnPlan& member : plan.members) {
      fields.push_back(MakeReader(member));
    }
    return duckdb::make_uniq<duckdb::StructColumnReader>(owner_, schema, std::move(fields));
  }

  duckdb::unique_ptr<ColumnReader> MakeLeafReader(const ColumnPlan& plan,
                                                  ParquetColumnSchema& schema) const {
    const thrift::SchemaElement& element = *plan.shape->element;
    const bool int96 = element.type == thrift::Type::INT96;
    schema.parquet_type = int96 ? thrift::Type::FIXED_LEN_BYTE_ARRAY : element.type;
    schema.type_length = int96 ? sizeof(Int96) : element.type_length;
    if (plan.leaf.kind == Leaf::Kind::kHalfFloat) {
      schema.type_info = ParquetExtraTypeInfo::FLOAT16;
    }
    if (plan.stored.kind() != TypeKind::kDecimal) {
      return ColumnReader::CreateReader(owner_, schema);
    }
    // A DECIMAL type picks the reader, which then fills vectors of plain integers as wide.
    const bool narrow = plan.stored.physical() == Physical::kInt64;
    schema.type_info = DecimalEncoding(element.type);
    duckdb::LogicalType integer = std::exchange(
        schema.type,
        duckdb::LogicalType::DECIMAL(narrow ? Type::kMaxNarrowPrecision : Type::kMaxPrecision, 0));
    auto reader = ColumnReader::CreateReader(owner_, schema);
    schema.type = std::move(integer);
    return reader;
  }

  const duckdb::ParquetReader& owner_;
  const std::span<const ColumnPlan> plans_;
  const std::string& path_;
  PlainPages plain_pages_;
  const thrift::RowGroup* group_ = nullptr;
  duckdb::vector<thrift::ColumnChunk> extended_;
  FileAdapter adapter_;
  duckdb_apache::thrift::protocol::TCompactProtocolT<duckdb::ThriftFileTransport> protocol_;
  std::deque<ParquetColumnSchema> schemas_;  // The readers point at them.
  std::vector<duckdb::unique_ptr<ColumnReader>> readers_;
  std::array<std::uint8_t, kBatchRows> definitions_{};
  std::array<std::uint8_t, kBatchRows> repetitions_{};
};

// The cache would join and split the reads by which CheckedPages follows the pages. Disabling it
// also destroys its entries, which the readers of other scans may be using, so that is done once.
void DisableFileCache(duckdb::DatabaseInstance& database) {
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  if (auto& cache = duckdb::ExternalFileCache::Get(database); cache.IsEnabled()) {
    cache.SetEnabled(false);
  }
}

// Column readers must belong to a ParquetReader, though they take only its allocator and options.
// One that is opened on no file serves them all. It opens that through its client's file system, so
// it gets a client of its own, and the database needs nothing registered.
class Factory final : public DecoderFactory {
 public:
  explicit Factory(duckdb::ClientContext& context)
      : client_(duckdb::make_shared_ptr<duckdb::ClientContext>(context.db)) {
    DisableFileCache(*context.db);
    duckdb::ClientData::Get(*client_).client_file_system =
        duckdb::make_uniq<OneFileSystem>(nullptr);
    auto footer = duckdb::make_uniq<thrift::FileMetaData>();
    footer->schema.resize(2);
    footer->schema[0].__set_num_children(1);
    footer->schema[1].__set_type(thrift::Type::INT32);
    FileAdapter nothing(nullptr, *client_->db);
    owner_ = std::make_unique<duckdb::ParquetReader>(
        *client_, duckdb::OpenFileInfo(), duckdb::ParquetOptions(),
        duckdb::make_shared_ptr<duckdb::ParquetFileMetadataCache>(
            std::move(footer), nothing.handle, nullptr,
            duckdb::make_uniq<thrift::FileCryptoMetaData>(), 0));
  }

  std::unique_ptr<Decoder> Open(InputFile& file, std::span<const ColumnPlan> plans) override {
    return std::make_unique<FileDecoder>(*owner_, *client_->db, file, plans);
  }

 private:
  duckdb::shared_ptr<duckdb::ClientContext> client_;
  std::unique_ptr<duckdb::ParquetReader> owner_;
};

}  // namespace

std::unique_ptr<DecoderFactory> DecoderFactory::Make(duckdb::ClientContext& context) {
  return std::make_unique<Factory>(context);
}

}  // namespace skep::parquet
