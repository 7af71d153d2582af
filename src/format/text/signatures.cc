#include "format/text/signatures.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <utility>

#include <fmt/format.h>

#include "format/text/lzop.h"
#include "format/text/snappy_frames.h"
#include "fs/trees.h"
#include "skep/error.h"
#include "types/utf8.h"

namespace skep::text {
namespace {

// Text can start with any format's magic letters, so each test wants binary evidence too. `head`
// and `tail` are the file's ends, at most kEndSize bytes of each.
constexpr std::int64_t kEndSize = 256;

// The last byte is the size of the postscript before it, whose first field has the tag 8.
bool IsOrc(std::string_view head, std::string_view tail) {
  const std::size_t postscript = static_cast<unsigned char>(tail.back());
  return head.starts_with("ORC") && postscript < tail.size() &&
         tail[tail.size() - 1 - postscript] == '\x08';
}

// The footer's size comes before the last magic.
bool IsParquet(std::string_view head, std::string_view tail, std::int64_t file_size) {
  std::uint32_t footer_size = 0;
  if (tail.size() < 12 || !head.starts_with("PAR1") || !tail.ends_with("PAR1")) {
    return false;
  }
  std::memcpy(&footer_size, &tail[tail.size() - 8], sizeof footer_size);
  return footer_size < file_size;
}

constexpr std::string_view kAvroMagic = "Obj\x01";

// A row of text can start with the magic, so the header's one sure key must follow, after its
// length.
bool IsAvro(InputFile& file, std::string_view head) {
  constexpr std::int64_t kSearched = 1 << 20;
  return head.starts_with(kAvroMagic) &&
         ReadStart(file, kSearched).find("\026avro.schema") != std::string::npos;
}

constexpr auto kStarts = std::to_array<std::pair<std::string_view, Signature>>({
    {"SEQ\x06", Signature::kSequenceFile},  // Hadoop has written no other version since 2006.
    {std::string_view("RCF\x01\0", 5), Signature::kRcFile},
    {"RCF\x01\x01", Signature::kRcFile},
    {kLzopMagic, Signature::kLzop},
    {kSnappyFramesMagic, Signature::kSnappyFrames},
    {"\x1F\x8B\x08", Signature::kGzip},
    {"\x28\xB5\x2F\xFD", Signature::kZstd},
    {"\x04\x22\x4D\x18", Signature::kLz4},
    {"\3757zXZ", Signature::kXz},
    {"PK\x03\x04", Signature::kZip},
});

// Whether a file that starts so may have a signature. Delimited text separates nested values with
// the same small bytes that some of these have, but has no zeros.
bool MayBeSigned(std::string_view head) {
  const auto starts = [&](const auto& entry) { return head.starts_with(entry.first); };
  if (head.starts_with("ORC") || head.starts_with("PAR1") || head.starts_with("BZh") ||
      head.starts_with(kAvroMagic)) {
    return true;
  }
  head = head.substr(0, kEndSize);
  return std::ranges::any_of(kStarts, starts) &&
         (head.find('\0') != std::string_view::npos || !IsAscii(head.substr(0, 4)));
}

}  // namespace

Signature SignatureOf(InputFile& file) {
  std::string head(std::min(kEndSize, file.size()), '\0');
  std::string tail = head;
  file.ReadAt(0, head);
  file.ReadAt(file.size() - std::ssize(tail), tail);
  if (IsOrc(head, tail)) {
    return Signature::kOrc;
  }
  if (IsParquet(head, tail, file.size())) {
    return Signature::kParquet;
  }
  if (IsAvro(file, head)) {
    return Signature::kAvro;
  }
  if (head.starts_with("BZh") && head.find("1AY&SY") == 4) {
    return Signature::kBzip2;
  }
  if (head.starts_with("SEQ") && head.find("RCFile$KeyBuffer") != std::string::npos) {
    return Signature::kRcFile;
  }
  for (const auto& [start, signature] : kStarts) {
    if (head.starts_with(start)) {
      return signature;
    }
  }
  return Signature::kNone;
}

void RefuseOtherFormats(InputFile& file, std::optional<std::string_view> head) {
  if (head && !MayBeSigned(*head)) {
    return;
  }
  const auto refusal = [&](std::string_view what, std::string hint) {
    return Error(ErrorCode::kInvalid,
                 fmt::format("{} is {}, and the table is stored as text", file.path(), what),
                 std::move(hint));
  };
  const auto misnamed = [&](std::string_view kind, std::string_view extension) {
    return refusal(fmt::format("{} file without the extension {}", kind, extension),
                   fmt::format("Rename it to end in {}.", extension));
  };
  switch (SignatureOf(file)) {
    case Signature::kNone:
      return;
    case Signature::kOrc:
      throw refusal("an ORC file", "It needs a table that is STORED AS ORC.");
    case Signature::kParquet:
      throw refusal("a Parquet file", "It needs a table that is STORED AS PARQUET.");
    case Signature::kSequenceFile:
      throw refusal("a SequenceFile", "It needs a table that is STORED AS SEQUENCEFILE.");
    case Signature::kRcFile:
      throw refusal("an RCFile", "It needs a table that is STORED AS RCFILE.");
    case Signature::kAvro:
      throw refusal("an Avro file", "It needs a table that is STORED AS AVRO.");
    case Signature::kGzip:
      throw misnamed("a gzip", ".gz");
    case Signature::kBzip2:
      throw misnamed("a bzip2", ".bz2");
    case Signature::kZstd:
      throw misnamed("a Zstandard", ".zst");
    case Signature::kLz4:
      throw misnamed("an LZ4", ".lz4");
    case Signature::kLzop:
      throw misnamed("an lzop", ".lzo");
    case Signature::kSnappyFrames:
      throw misnamed("a Snappy", ".snappy");
    case Signature::kXz:
      throw refusal("compressed with xz", "Decompress it first.");
    case Signature::kZip:
      throw refusal("a zip archive or a spreadsheet", "Unpack it, or save the sheet as CSV.");
  }
}

}  // namespace skep::text
