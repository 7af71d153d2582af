// What transactional tables need of ORC beyond the FormatDriver interface.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "format/format.h"

namespace skep {

// Both ends are included.
struct IntegerRange {
  std::int64_t min = 0;
  std::int64_t max = 0;

  bool operator==(const IntegerRange&) const = default;
};

// Of operation, originalTransaction, bucket, rowId and currentTransaction. Each is absent if there
// are no events, or the file does not say.
using EventRanges = std::array<std::optional<IntegerRange>, 5>;

struct OrcStripeFacts {
  std::int64_t offset = 0;  // A ByteRange that holds this offset reads the stripe.
  std::int64_t rows = 0;
  EventRanges events;
};

struct OrcFileFacts {
  std::int64_t rows = 0;
  bool is_event_file = false;  // Going by the names of its columns, in any case.
  std::string compression;
  Properties user_metadata;
  EventRanges events;
  std::vector<OrcStripeFacts> stripes;  // Those that have rows.
  std::vector<Field> columns;           // As stored, so an event file has six.
};

// Reads no rows. A file of no bytes has no rows and no columns. Damage is kCorruptFile.
OrcFileFacts InspectOrcFile(InputFile& file);

// False if its dates before 1582 would be read in the hybrid calendar only by assumption.
bool KnowsOrcCalendar(InputFile& file, const FileSchema& schema);

// Bytes that are equal only for files with the same columns, and are much quicker to come by.
// Nullopt if the file is not plainly ORC.
std::optional<std::string> OrcSchemaBytes(InputFile& file);

// Hive before 2.0 named a file's columns _col0, _col1 and so on. Such a file is read by position.
inline bool IsOrcPlaceholderName(std::string_view name) {
  constexpr std::string_view kPrefix = "_col";
  return name.size() > kPrefix.size() && name.starts_with(kPrefix) &&
         name.find_first_not_of("0123456789", kPrefix.size()) == std::string_view::npos;
}

class OrcEventWriter : public FileWriter {
 public:
  class Piece {
   public:
    virtual ~Piece() = default;

    virtual void Write(const Batch& batch) = 0;
    // Takes the stripes that start in a range of an event file, which holds only inserts, without
    // decoding them. Returns false, and takes none, unless they are as this writer would make them.
    virtual bool Copy(InputFile& file, ByteRange range) = 0;
  };

  // Writes the events of pieces 0 to count - 1 in that order, making and encoding them on several
  // threads. Each piece becomes whole stripes. Not to be mixed with Write.
  virtual void WritePieces(std::size_t count, std::size_t threads,
                           const std::function<void(std::size_t number, Piece&)>& produce) = 0;
};

// Writes an event file for a table with this schema, with the metadata that Hive looks for.
//
// A batch has the five event columns, typed as for ReadOptions::acid_events, and then the schema's.
// One that holds only deletes may leave those out: a delete's `row` is always NULL. The operation
// is 0 (insert) or 2 (delete). Events must come in order of originalTransaction, bucket and rowId,
// then of falling currentTransaction, then deletes first. Anything else is kInternal.
std::unique_ptr<OrcEventWriter> CreateOrcEventWriter(std::unique_ptr<OutputFile> file,
                                                     const FileSchema& schema);

// Whether UnwrapOrcEvents can write to a file with this compression.
bool CanUnwrap(const OrcFileFacts& facts);

// Makes an Iceberg data file of the rows of an event file, which holds only inserts, by copying
// their streams. `columns` has the new names and ids of the rows' columns, in the file's order.
// Returns the new file's size.
std::int64_t UnwrapOrcEvents(InputFile& events, OutputFile& output, const StoredFields& columns);

}  // namespace skep
