// Reading manifests and manifest lists. Their fields are found by id.
#include <algorithm>

#include <fmt/format.h>

#include "base/strings.h"
#include "format/avro/container.h"
#include "format/iceberg/manifest_fields.h"
#include "format/iceberg/manifests.h"
#include "fs/memory_file.h"
#include "fs/trees.h"
#include "skep/error.h"
#include "types/datetime.h"

namespace skep::iceberg {
namespace {

using avro::Decoder;
using AvroKind = avro::Schema::Kind;

void Expect(const avro::Schema& type, AvroKind kind, AvroKind other) {
  if (type.kind != kind && type.kind != other) {
    Decoder::Fail("a field does not have the type that Iceberg prescribes");
  }
}

std::int64_t Number(Decoder& in, const avro::Schema& type) {
  Expect(type, AvroKind::kInt, AvroKind::kLong);
  return in.Long();
}

std::string_view Text(Decoder& in, const avro::Schema& type) {
  Expect(type, AvroKind::kString, AvroKind::kBytes);
  return in.Bytes();
}

bool Flag(Decoder& in, const avro::Schema& type) {
  Expect(type, AvroKind::kBoolean, AvroKind::kBoolean);
  return in.Boolean();
}

// `read` is given each field that is not null, and returns false to have it skipped.
template <class Read>
void ForEachField(Decoder& in, const avro::Schema& record, const Read& read) {
  Expect(record, AvroKind::kRecord, AvroKind::kRecord);
  for (const avro::RecordField& member : record.fields) {
    const avro::Schema& type = in.Resolve(*member.type);
    if (type.kind != AvroKind::kNull && !read(member.id, type)) {
      in.Skip(type);
    }
  }
}

template <class Read>
void ForEachElement(Decoder& in, const avro::Schema& array, const Read& read) {
  Expect(array, AvroKind::kArray, AvroKind::kArray);
  in.ForEachItem([&] { read(in.Resolve(*array.members[0])); });
}

// A file whose records lack the field `needed` is of some other kind.
template <class Read>
void ForEachRecord(InputFile& stored, int needed, const Read& read) {
  MemoryFile file(stored.path(), ReadStart(stored));  // With one request.
  const avro::Header header = avro::ReadHeader(file);
  avro::BlameFile(file.path(), [&] {
    if (std::ranges::count(header.schema->fields, needed, &avro::RecordField::id) != 1) {
      Decoder::Fail("it lacks the fields that Iceberg prescribes");
    }
    avro::BlockReader blocks(file, header, {0, file.size()});
    std::string scratch;  // pyiceberg writes a block for each record.
    while (const std::optional<avro::Block> block = blocks.Next()) {
      Decoder in(avro::Decompress(header.codec, block->bytes, scratch));
      for (std::int64_t row = 0; row < block->rows; ++row) {
        if (in.rest().empty()) {
          Decoder::Fail("a block has fewer records than it says");
        }
        read(in, *header.schema);
      }
      if (!in.rest().empty()) {
        Decoder::Fail("a block has more records than it says");
      }
    }
  });
}

FieldSummary ReadSummary(Decoder& in, const avro::Schema& record) {
  FieldSummary summary;
  ForEachField(in, record, [&](int id, const avro::Schema& type) {
    if (id == field::kContainsNull) {
      summary.has_null = Flag(in, type);
    } else if (id == field::kContainsNan) {
      summary.has_nan = Flag(in, type);
    } else if (id == field::kLowerBound || id == field::kUpperBound) {
      (id == field::kLowerBound ? summary.lower : summary.upper) = Text(in, type);
    } else {
      return false;
    }
    return true;
  });
  return summary;
}

bool ReadManifestField(Decoder& in, int id, const avro::Schema& type, Manifest& manifest) {
  const auto by_status = [&](auto& counts, int added) {
    counts.at(id == added ? 1 : (id == added + 1 ? 0 : 2)) = Number(in, type);
  };
  switch (id) {
    case field::kManifestPath:
      manifest.path = Text(in, type);
      return true;
    case field::kManifestLength:
      manifest.size = Number(in, type);
      return true;
    case field::kSpecId:
      manifest.spec_id = static_cast<int>(Number(in, type));
      return true;
    case field::kManifestContent:
      manifest.has_deletes = Number(in, type) != 0;
      return true;
    case field::kManifestSequence:
      manifest.sequence = Number(in, type);
      return true;
    case field::kMinSequence:
      manifest.min_sequence = Number(in, type);
      return true;
    case field::kAddedSnapshot:
      manifest.added_by = Number(in, type);
      return true;
    case field::kAddedFiles:
    case field::kExistingFiles:
    case field::kDeletedFiles:
      by_status(manifest.files, field::kAddedFiles);
      return true;
    case field::kAddedRows:
    case field::kExistingRows:
    case field::kDeletedRows:
      by_status(manifest.rows, field::kAddedRows);
      return true;
    case field::kPartitions:
      ForEachElement(in, type, [&](const avro::Schema& item) {
        manifest.partitions.push_back(ReadSummary(in, item));
      });
      return true;
    default:
      return false;
  }
}

// NULL for a field whose transform is unknown.
Value ReadPartitionValue(Decoder& in, const avro::Schema& stored, const Type& type) {
  if (type == TypeKind::kVoid) {
    in.Skip(stored);
    return {};
  }
  if (type == TypeKind::kBoolean) {
    return Value::Boolean(Flag(in, stored));
  }
  if (type.IsFloating()) {
    Expect(stored, AvroKind::kFloat, AvroKind::kDouble);
    return Value::Real(stored.kind == AvroKind::kFloat ? in.Real<float>() : in.Real<double>());
  }
  if (type.physical() == Physical::kString || type.kind() == TypeKind::kDecimal) {
    const std::string_view bytes =
        stored.kind == AvroKind::kFixed ? in.Fixed(stored.size) : Text(in, stored);
    return type.kind() == TypeKind::kDecimal ? Value::Integer(DecimalFromBytes(bytes).value_or(0))
                                             : Value::String(std::string(bytes));
  }
  return Value::Integer(Int128{Number(in, stored)} *
                        (type.physical() == Physical::kInt128 ? 1000 : 1));
}

class EntryReader {
 public:
  EntryReader(const Manifest& manifest, const PartitionSpec& spec, const EntryChoice& choice)
      : manifest_(manifest), spec_(spec), choice_(choice) {}

  // Nullopt if it is not chosen.
  std::optional<Entry> Read(Decoder& in, const avro::Schema& record) {
    entry_ = {.ordinal = count_++};
    entry_.file.spec_id = spec_.id;
    is_chosen_ = true;
    ForEachField(in, record,
                 [&](int id, const avro::Schema& type) { return ReadEntryField(in, id, type); });
    if (!is_chosen_) {
      return std::nullopt;
    }
    if (entry_.file.path.empty() || entry_.file.partition.size() != spec_.fields.size() ||
        manifest_.has_deletes == (entry_.file.content == Content::kData)) {
      Decoder::Fail("an entry does not fit its manifest");
    }
    entry_.snapshot = entry_.snapshot.value_or(manifest_.added_by);
    if (entry_.status == Status::kAdded || manifest_.sequence == 0) {
      entry_.file_sequence = entry_.file_sequence.value_or(manifest_.sequence);
      entry_.sequence = entry_.sequence.value_or(manifest_.sequence);
    } else if (!entry_.sequence && entry_.status == Status::kExisting) {
      Decoder::Fail("an entry lacks its sequence number");
    }
    return std::move(entry_);
  }

 private:
  bool ReadEntryField(Decoder& in, int id, const avro::Schema& type) {
    switch (id) {
      case field::kStatus:
        entry_.status = static_cast<Status>(Among(Number(in, type), 3));
        is_chosen_ &= entry_.status != Status::kDeleted || choice_.with_deleted;
        return true;
      case field::kSnapshot:
        entry_.snapshot = Number(in, type);
        return true;
      case field::kSequence:
        entry_.sequence = Number(in, type);
        return true;
      case field::kFileSequence:
        entry_.file_sequence = Number(in, type);
        return true;
      case field::kDataFile:
        ForEachField(in, type, [&](int member, const avro::Schema& member_type) {
          return is_chosen_ && ReadFileField(in, member, member_type);
        });
        return true;
      default:
        return false;
    }
  }

  static int Among(std::int64_t number, int count) {
    if (number < 0 || number >= count) {
      Decoder::Fail("an entry has an unknown status or content");
    }
    return static_cast<int>(number);
  }

  bool ReadFileField(Decoder& in, int id, const avro::Schema& type) {
    DataFile& file = entry_.file;
    switch (id) {
      case field::kContent:
        file.content = static_cast<Content>(Among(Number(in, type), 3));
        return true;
      case field::kPath:
        file.path = Text(in, type);
        return true;
      case field::kFormat:
        file.format = ToUpper(Text(in, type));
        return true;
      case field::kPartition:
        ReadPartition(in, type);
        return true;
      case field::kRecordCount:
        file.rows = Number(in, type);
        return true;
      case field::kFileSize:
        file.size = Number(in, type);
        return true;
      case field::kColumnSizes:
        return ReadMetrics(in, type, &ColumnMetrics::size, Number);
      case field::kValueCounts:
        return ReadMetrics(in, type, &ColumnMetrics::values, Number);
      case field::kNullCounts:
        return ReadMetrics(in, type, &ColumnMetrics::nulls, Number);
      case field::kNanCounts:
        return ReadMetrics(in, type, &ColumnMetrics::nans, Number);
      case field::kLowerBounds:
        return ReadMetrics(in, type, &ColumnMetrics::lower, Text);
      case field::kUpperBounds:
        return ReadMetrics(in, type, &ColumnMetrics::upper, Text);
      case field::kKeyMetadata:
        if (!Text(in, type).empty()) {
          throw Error(ErrorCode::kUnsupported,
                      file.path + " uses Iceberg's encryption, which is not supported");
        }
        return true;
      case field::kSplitOffsets:
        ForEachElement(in, type, [&](const avro::Schema& item) {
          file.split_offsets.push_back(Number(in, item));
        });
        return true;
      case field::kEqualityIds:
        ForEachElement(in, type, [&](const avro::Schema& item) {
          file.equality_ids.push_back(static_cast<int>(Number(in, item)));
        });
        return true;
      case field::kSortOrder:
        file.sort_order = Number(in, type);
        return true;
      case field::kReferencedFile:
        file.referenced_file = Text(in, type);
        return true;
      case field::kContentOffset:
        file.content_offset = Number(in, type);
        return true;
      case field::kContentSize:
        file.content_size = Number(in, type);
        return true;
      default:
        return false;
    }
  }

  // The fields are in the spec's order. Version 1 did not keep their ids stable.
  void ReadPartition(Decoder& in, const avro::Schema& record) {
    if (record.kind != AvroKind::kRecord || record.fields.size() != spec_.fields.size()) {
      Decoder::Fail("its partitions do not fit their spec");
    }
    std::vector<Value>& values = entry_.file.partition;
    values.resize(spec_.fields.size());
    for (std::size_t i = 0; i < values.size(); ++i) {
      if (const avro::Schema& type = in.Resolve(*record.fields[i].type);
          type.kind != AvroKind::kNull) {
        values[i] = ReadPartitionValue(in, type, spec_.fields[i].type);
      }
    }
    is_chosen_ &= !choice_.partition || choice_.partition(values);
  }

  template <class Member, class Read>
  bool ReadMetrics(Decoder& in, const avro::Schema& array, Member ColumnMetrics::* member,
                   const Read& read) {
    if (choice_.metrics && choice_.metrics->empty()) {
      return false;
    }
    std::vector<ColumnMetrics>& all = entry_.file.metrics;
    ForEachElement(in, array, [&](const avro::Schema& pair) {
      if (pair.fields.size() != 2) {
        Decoder::Fail("its metrics are not pairs");
      }
      const auto id = static_cast<int>(Number(in, in.Resolve(*pair.fields[0].type)));
      const auto value = read(in, in.Resolve(*pair.fields[1].type));
      if (!choice_.metrics || choice_.metrics->contains(id)) {
        auto place = std::ranges::lower_bound(all, id, {}, &ColumnMetrics::id);
        place = place != all.end() && place->id == id ? place : all.insert(place, {id});
        (*place).*member = value;
      }
    });
    return true;
  }

  const Manifest& manifest_;
  const PartitionSpec& spec_;
  const EntryChoice& choice_;
  std::int32_t count_ = 0;
  Entry entry_;
  bool is_chosen_ = true;
};

}  // namespace

const ColumnMetrics* DataFile::MetricsOf(int id) const {
  const auto found = std::ranges::lower_bound(metrics, id, {}, &ColumnMetrics::id);
  return found != metrics.end() && found->id == id ? &*found : nullptr;
}

std::optional<std::int64_t> Manifest::LiveFiles() const {
  return files[0] && files[1] ? std::optional(*files[0] + *files[1]) : std::nullopt;
}

std::vector<Manifest> ReadManifestList(InputFile& file) {
  std::vector<Manifest> manifests;
  ForEachRecord(file, field::kManifestPath, [&](Decoder& in, const avro::Schema& record) {
    Manifest& manifest = manifests.emplace_back();
    ForEachField(in, record, [&](int id, const avro::Schema& type) {
      return ReadManifestField(in, id, type, manifest);
    });
  });
  return manifests;
}

Manifest DescribeManifest(InputFile& file, const std::string& path, SnapshotId snapshot) {
  const auto spec = FindProperty(avro::ReadHeader(file).metadata, "partition-spec-id");
  return {.path = path,
          .size = file.size(),
          .spec_id = static_cast<int>(ParseInt64(spec.value_or("")).value_or(0)),
          .added_by = snapshot};
}

std::vector<Entry> ReadManifest(InputFile& file, const Manifest& manifest,
                                const PartitionSpec& spec, const EntryChoice& choice) {
  if (file.size() < manifest.size) {
    avro::ThrowCorrupt(file.path(), "it is shorter than its manifest list says");
  }
  EntryReader reader(manifest, spec, choice);
  std::vector<Entry> entries;
  ForEachRecord(file, field::kDataFile, [&](Decoder& in, const avro::Schema& record) {
    if (std::optional<Entry> entry = reader.Read(in, record)) {
      entries.push_back(*std::move(entry));
    }
  });
  return entries;
}

}  // namespace skep::iceberg
