#include "format/parquet/footer.h"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "format/checksum.h"
#include "format/parquet/arrow_schema.h"
#include "format/parquet/thrift_reader.h"
#include "skep/error.h"

namespace skep::parquet {
namespace {

constexpr std::int64_t kMagicSize = kMagic.size();
constexpr std::int64_t kFirstReadSize = 16384;  // Enough for most footers.

[[noreturn]] void RefuseEncryption(const InputFile& file) {
  throw Error(ErrorCode::kUnsupported,
              fmt::format("{} uses Parquet encryption, which is not supported", file.path()));
}

// The end of a file, of which no byte is read twice.
class FileEnd {
 public:
  explicit FileEnd(InputFile& file) : file_(file) {}

  std::string_view Last(std::int64_t count) {
    if (count > std::ssize(bytes_)) {
      // A little more than is asked for, since what lies before it is often wanted next.
      const std::int64_t total = std::min(file_.size(), count + kFirstReadSize);
      const std::size_t more = total - bytes_.size();
      bytes_.insert(0, more, '\0');
      file_.ReadAt(file_.size() - total, {bytes_.data(), more});
    }
    return std::string_view(bytes_).substr(bytes_.size() - count);
  }

 private:
  InputFile& file_;
  std::string bytes_;
};

std::int64_t FooterSize(const InputFile& file, FileEnd& end) {
  const std::string_view trailer = end.Last(std::min(file.size(), kTrailerSize));
  if (trailer.ends_with("PARE")) {
    RefuseEncryption(file);
  }
  if (file.size() < kMagicSize + kTrailerSize || !trailer.ends_with(kMagic)) {
    ThrowCorrupt(file.path(), "it is truncated, or is not a Parquet file");
  }
  const auto size = static_cast<std::int32_t>(WordAt(trailer, 0));
  if (size <= 0 || size > file.size() - kMagicSize - kTrailerSize) {
    ThrowCorrupt(file.path(), "the size of its footer is wrong");
  }
  return size;
}

void CheckRowGroups(const thrift::FileMetaData& footer, const InputFile& file) {
  std::int64_t rows = 0;
  for (const thrift::RowGroup& group : footer.row_groups) {
    const bool misplaced = std::ranges::any_of(group.columns, [&](const auto& chunk) {
      return !chunk.__isset.meta_data || StartOf(chunk) < kMagicSize ||
             StartOf(chunk) >= file.size();
    });
    if (group.num_rows < 0 || (group.num_rows > 0 && (misplaced || group.columns.empty()))) {
      ThrowCorrupt(file.path(), "a row group lies outside it");
    }
    rows += group.num_rows;
  }
  if (rows < footer.num_rows) {
    ThrowCorrupt(file.path(), "its row groups hold fewer rows than its footer says");
  }
}

// Finds it by its key, since parsing the row groups that come before it is slow.
std::string_view ArrowSchemaIn(std::string_view footer) {
  const std::size_t key = footer.rfind(fmt::format("\x0C{}\x18", kArrowSchemaKey));
  if (key == std::string_view::npos) {
    return {};
  }
  footer.remove_prefix(key + kArrowSchemaKey.size() + 2);
  std::size_t size = 0;
  for (int shift = 0; shift < 32 && !footer.empty(); shift += 7) {
    const auto byte = static_cast<unsigned char>(footer[0]);
    footer.remove_prefix(1);
    size |= std::size_t{byte & 0x7FU} << shift;
    if (byte < 0x80) {
      break;
    }
  }
  return footer.substr(0, size);
}

}  // namespace

thrift::FileMetaData ReadFooter(InputFile& file, std::optional<Seal>* seal) {
  FileEnd end(file);
  const std::int64_t size = FooterSize(file, end);
  std::optional<Seal> found =
      ReadSeal(file, size, [&](std::int64_t count) { return end.Last(count); });
  if (seal != nullptr) {
    *seal = std::move(found);
  }
  thrift::FileMetaData footer;
  if (!ParseThrift(end.Last(size + kTrailerSize).substr(0, size), footer)) {
    ThrowCorrupt(file.path(), "its footer is damaged");
  }
  if (footer.__isset.encryption_algorithm) {
    RefuseEncryption(file);
  }
  CheckRowGroups(footer, file);
  return footer;
}

std::optional<std::string> ReadSchemaBytes(InputFile& file) {
  constexpr std::int64_t kUsualFooterSize = 4096;
  std::string bytes(std::min(file.size(), kUsualFooterSize), '\0');
  file.ReadAt(file.size() - std::ssize(bytes), bytes);
  if (file.size() < kMagicSize + kTrailerSize || !bytes.ends_with(kMagic)) {
    return std::nullopt;
  }
  const std::int64_t size = WordAt(std::string_view(bytes).substr(bytes.size() - kTrailerSize), 0);
  if (size > file.size() - kMagicSize - kTrailerSize) {
    return std::nullopt;
  }
  if (size + kTrailerSize <= std::ssize(bytes)) {
    bytes.erase(0, bytes.size() - kTrailerSize - size);
  } else {
    bytes.resize(size);
    file.ReadAt(file.size() - kTrailerSize - size, bytes);
  }
  constexpr std::int16_t kSchemaField = 2;
  const std::optional<std::size_t> end = EndOfThriftField(bytes, kSchemaField);
  if (!end) {
    return std::nullopt;
  }
  std::string schema = bytes.substr(0, *end);
  for (const std::string_view unit : DurationUnits(ArrowSchemaIn(bytes))) {
    schema.append(unit).push_back(',');
  }
  return schema;
}

bool HoldsOnlyNulls(const thrift::FileMetaData& footer, std::size_t chunk) {
  return std::ranges::all_of(footer.row_groups, [&](const thrift::RowGroup& group) {
    if (group.num_rows == 0) {
      return true;
    }
    // Writers from before column orders existed could count NULLs wrongly.
    const thrift::ColumnMetaData& meta = group.columns[chunk].meta_data;
    return !footer.column_orders.empty() && meta.statistics.__isset.null_count &&
           meta.statistics.null_count == meta.num_values;
  });
}

std::optional<std::string> FindMetadata(const thrift::FileMetaData& footer, std::string_view key) {
  for (const thrift::KeyValue& entry : footer.key_value_metadata) {
    if (entry.key == key) {
      return entry.value;
    }
  }
  return std::nullopt;
}

std::int64_t StartOf(const thrift::ColumnChunk& chunk) {
  // Some writers give a chunk with no dictionary the offset 0 for it.
  const thrift::ColumnMetaData& meta = chunk.meta_data;
  return meta.__isset.dictionary_page_offset && meta.dictionary_page_offset >= kMagicSize
             ? meta.dictionary_page_offset
             : meta.data_page_offset;
}

void ThrowCorrupt(const std::string& path, std::string_view reason) {
  throw Error(ErrorCode::kCorruptFile, fmt::format("cannot read {} as Parquet: {}", path, reason));
}

}  // namespace skep::parquet
