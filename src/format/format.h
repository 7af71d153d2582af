// The interface of a file format: one file to batches, and back.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/warnings.h"
#include "format/field_ids.h"
#include "fs/file_system.h"
#include "fs/read_steps.h"
#include "layout/text_serde.h"
#include "model/predicate.h"
#include "model/table.h"
#include "settings/settings.h"
#include "skep/column.h"

namespace duckdb {
class ClientContext;
class DataChunk;
}  // namespace duckdb

namespace skep {

// What the files of one table or partition are declared to hold.
struct FileSchema {
  std::string table;  // For messages.
  std::vector<Field> columns;
  Properties properties;  // The SerDe's, overlaid with the table's.
  Settings settings;
  TextSerde serde = TextSerde::kDelimited;  // For text, in whatever files.
  // Set for the files of an Iceberg table, and only for those. Columns are then matched by id, and
  // written as Iceberg's specification says. Dates and times are in no other zone or calendar.
  std::shared_ptr<const FieldIds> ids;
};

struct ReadOptions {
  FileSchema schema;
  std::vector<std::size_t> projection;  // Indexes into the schema. Empty to count rows only.
  Predicate predicate;                  // A hint for skipping data; the caller filters the rows.
  // Another hint, for some of the columns: the type with VOID for each field that may be left NULL.
  std::map<std::size_t, Type> used_fields;
  duckdb::ClientContext* duckdb = nullptr;  // Null has a format that needs one start its own.

  // Adds a last vector to each chunk: a BIGINT that holds each row's position in its file, from 0.
  // In text that counts bytes.
  bool row_numbers = false;
  // The files must be a transactional table's ORC events, with the schema's columns inside `row`.
  // In the projection and the predicate, the five indexes after the schema's own mean operation
  // (INT), originalTransaction (BIGINT), bucket (INT), rowId and currentTransaction (BIGINT).
  bool acid_events = false;
};

// Some of a batch's rows, in ascending order. None stands for all.
using ChosenRows = std::span<const std::uint32_t>;

// Used by one thread at a time. Any damage is a kCorruptFile error that names the file.
class FileReader {
 public:
  virtual ~FileReader() = default;

  // Fills a freshly reset chunk, which has a vector of the type DuckDbType() gives for each
  // projected column, with at least one row; or returns false at the end. The vectors share
  // ownership of whatever they point at.
  virtual bool Next(duckdb::DataChunk& chunk) = 0;

  // Next in two steps, for a caller that drops rows. Advance sets the chunk's size. A vector is
  // valid only after Fill, which may be called once for each, and gives it just the chosen rows.
  virtual bool Advance(duckdb::DataChunk& chunk) { return Next(chunk); }
  virtual void Fill(duckdb::DataChunk& chunk, std::size_t column, ChosenRows rows);
};

// One query's reading of files that share a schema. Safe to share between threads.
class FormatScan {
 public:
  virtual ~FormatScan() = default;

  // Whether a file can be read in several ranges. Does no I/O.
  virtual bool IsSplittable(const std::string& path) const = 0;
  // The file is never empty. A reader owns the lines, stripes or row groups that start in its
  // range, so ranges that tile a file read each row once.
  virtual std::unique_ptr<FileReader> Open(std::unique_ptr<InputFile> file, ByteRange range) = 0;
  // What such a reader would read, for fetching a remote file ahead. A wrong answer costs only
  // time.
  virtual std::vector<ReadStep> PlanReads(std::unique_ptr<InputFile> file, ByteRange range,
                                          const FetchNow& fetch) = 0;
  // Sums up what was odd in the data, once the readers are gone.
  virtual void Report(Warnings& /*warnings*/) const {}
};

class FileWriter {
 public:
  virtual ~FileWriter() = default;

  // Takes a column for each of the schema's. Several threads may call it at once, and then encode
  // in parallel as far as the format allows. Calls that never overlap keep their order in the file.
  virtual void Write(const Batch& batch) = 0;
  // The size that the file would have if it were closed now, roughly. Safe during Write.
  virtual std::int64_t EstimatedSize() const = 0;
  // Finishes the file, makes it durable and returns its size. A writer that is destroyed without
  // this writes nothing more.
  virtual std::int64_t Close() = 0;
  // Sums up the values that will not read back as they were written. Called after Close.
  virtual void Report(Warnings& /*warnings*/) const {}
};

// More levels of structs than any type has.
inline constexpr int kEveryLevel = 32767;

// Stateless. Properties or types that the format cannot take are refused by name.
class FormatDriver {
 public:
  virtual ~FormatDriver() = default;

  virtual std::unique_ptr<FormatScan> StartScan(ReadOptions options) const = 0;

  // Throws unless files with this schema can be written.
  virtual void CheckWritable(const FileSchema& schema) const = 0;
  // What follows the name of a new file, such as ".gz".
  virtual std::string Extension(const FileSchema& /*schema*/) const { return {}; }
  virtual std::unique_ptr<FileWriter> Create(std::unique_ptr<OutputFile> file,
                                             const FileSchema& schema) const = 0;

  // For LOAD DATA: throws unless the file, which is not empty, looks like one of this format.
  virtual void CheckFile(InputFile& file) const = 0;
  // Checks every byte of a file, which is not empty, against Skep's checksums. Returns false if it
  // has none. Damage is kCorruptFile.
  virtual bool Verify(InputFile& /*file*/) const { return false; }

  // The rest is for a format whose files describe themselves (see FormatTraits).
  // The columns that a file says it has. Of a file of ACID events, those of its rows.
  virtual std::vector<Field> StoredColumns(InputFile& /*file*/,
                                           const Settings& /*settings*/) const {
    return {};
  }
  virtual std::optional<std::int64_t> CountRows(InputFile& /*file*/) const { return std::nullopt; }
  // Its names, nesting and Iceberg's ids.
  virtual StoredFields StoredIds(InputFile& /*file*/) const { return {}; }
  // Why some engine would misread the file as a part of an Iceberg table, whatever its columns are
  // declared as. The reason completes "the files are rewritten because".
  virtual std::optional<std::string> WhyNotForIceberg(InputFile& /*file*/) const {
    return std::nullopt;
  }
  // How many levels of structs, the row first, the schema has matched by position and not by name.
  virtual int PositionalLevels(const FileSchema& /*schema*/) const { return kEveryLevel; }
  // Whether a file's columns have only made-up names, so that they too are matched by position.
  virtual bool HasPlaceholderNames(const std::vector<Field>& /*columns*/) const { return false; }
};

const FormatDriver& TextDriver();
const FormatDriver& CloudTrailDriver();
const FormatDriver& OrcDriver();
const FormatDriver& ParquetDriver();
const FormatDriver& AvroDriver();
// With LazyBinary values, or else text.
const FormatDriver& SequenceFileDriver(bool is_binary);
const FormatDriver& RcFileDriver(bool is_binary);

// Throws if the SerDe cannot work with these columns and properties.
void CheckTextSchema(const FileSchema& schema);

}  // namespace skep
