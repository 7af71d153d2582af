#include "format/orc/checksums.h"

#include <algorithm>
#include <stdexcept>
#include <utility>

#include <fmt/format.h>
#include <orc/Exceptions.hh>

#include "format/checksum.h"
#include "format/orc/fields.h"

namespace skep::orc_format {
namespace {

// As much as the library first asks for, which holds most footers.
constexpr std::int64_t kFirstTailRead = 16 << 10;

std::int64_t SizeField(const Message& message, int number) {
  return static_cast<std::int64_t>(message.Unsigned(number).value_or(0));
}

std::string TailChecksum(Message script, std::string_view stored_footer) {
  script.Remove(kChecksumsField);
  std::string checksum;
  AppendWord(checksum, Crc32(script.Serialize(), Crc32(stored_footer)));
  return checksum;
}

std::optional<Message> ParseIfWellFormed(std::string_view bytes) {
  try {
    return Message(bytes);
  } catch (const std::runtime_error&) {
    return std::nullopt;
  }
}

// Takes the section's checksums from the front of a list.
Section TakeSection(std::int64_t offset, std::int64_t length, std::string_view& checksums) {
  const std::size_t size = (length + kChecksumBlock - 1) / kChecksumBlock * kWordSize;
  if (length < 0 || size > checksums.size()) {
    throw orc::ParseError("some of its checksums are missing");
  }
  return {offset, length,
          std::string(std::exchange(checksums, checksums.substr(size)).substr(0, size))};
}

}  // namespace

void AppendChecksums(std::string& checksums, std::string_view section) {
  for (std::size_t start = 0; start < section.size(); start += kChecksumBlock) {
    AppendWord(checksums, Crc32(section.substr(start, kChecksumBlock)));
  }
}

void SealPostScript(Message& script, std::string_view stored_footer) {
  script.SetBytes(kChecksumsField, TailChecksum(script, stored_footer));
}

CheckedTail::CheckedTail(InputFile& file) : file_(file) {
  ReadLast(std::min(size(), kFirstTailRead));
  // The last byte of a file is the length of its postscript.
  const std::int64_t script_size = end_.empty() ? 0 : static_cast<std::uint8_t>(end_.back());
  if (script_size >= size()) {
    return;
  }
  std::optional<Message> script =
      ParseIfWellFormed(std::string_view(end_).substr(end_.size() - 1 - script_size, script_size));
  if (!script || !script->Bytes(kChecksumsField)) {
    return;
  }
  const std::int64_t footer_size = SizeField(*script, post_script::kFooterLength);
  if (footer_size < 0 || footer_size >= size() - script_size) {
    ThrowChecksumMismatch(path(), "its footer");
  }
  const std::int64_t tail_size = footer_size + script_size + 1;
  ReadLast(tail_size);
  const auto stored_footer = std::string_view(end_).substr(end_.size() - tail_size, footer_size);
  if (script->Bytes(kChecksumsField) != TailChecksum(*script, stored_footer)) {
    ThrowChecksumMismatch(path(), "its footer");
  }
  sealed_script_ = std::move(script);
  footer_offset_ = size() - tail_size;
}

void CheckedTail::ReadLast(std::int64_t count) {
  if (count > std::ssize(end_)) {
    const std::size_t more = count - end_.size();
    end_.insert(0, more, '\0');
    file_.ReadAt(size() - count, {end_.data(), more});
  }
}

void CheckedTail::ReadAt(std::int64_t offset, std::span<char> buffer) {
  const std::int64_t start = size() - std::ssize(end_);
  if (offset >= start && std::ssize(buffer) <= size() - offset) {
    end_.copy(buffer.data(), buffer.size(), offset - start);
  } else {
    file_.ReadAt(offset, buffer);
  }
}

std::optional<FileChecksums> CheckedTail::Checksums(const Message& file_footer) const {
  const std::optional<std::string> stored = file_footer.Bytes(kChecksumsField);
  if (stored.has_value() != sealed_script_.has_value()) {
    ThrowChecksumMismatch(path(), "its footer");
  }
  if (!stored) {
    return std::nullopt;
  }
  FileChecksums checksums{
      .compression = {
          static_cast<orc::CompressionKind>(SizeField(*sealed_script_, post_script::kCompression)),
          static_cast<std::size_t>(SizeField(*sealed_script_, post_script::kBlockSize))}};
  if (!checksums.compression.IsKnown()) {
    throw orc::ParseError("it has Skep's checksums, and a codec that Skep does not write");
  }
  std::string_view left = *stored;
  for (const Message& stripe : file_footer.Children(footer::kStripes)) {
    const std::int64_t offset = SizeField(stripe, stripe_information::kOffset);
    checksums.stripe_offsets.push_back(offset);
    checksums.stripe_footers.push_back(
        TakeSection(offset + SizeField(stripe, stripe_information::kIndexLength) +
                        SizeField(stripe, stripe_information::kDataLength),
                    SizeField(stripe, stripe_information::kFooterLength), left));
  }
  const std::int64_t length = SizeField(*sealed_script_, post_script::kMetadataLength);
  checksums.statistics = TakeSection(footer_offset_ - length, length, left);
  return checksums;
}

CheckedBody::CheckedBody(InputFile& file, const FileChecksums& checksums)
    : file_(file), checksums_(checksums), statistics_{checksums.statistics} {}

void CheckedBody::ReadAt(std::int64_t offset, std::span<char> buffer) {
  while (!buffer.empty()) {
    const std::size_t count = ReadSome(SectionAt(offset), offset, buffer);
    offset += static_cast<std::int64_t>(count);
    buffer = buffer.subspan(count);
  }
}

void CheckedBody::ReadAll() {
  std::string bytes(kMagic.size(), '\0');
  file_.ReadAt(0, bytes);
  if (bytes != kMagic) {
    throw orc::ParseError("it does not begin with ORC");
  }
  constexpr std::int64_t kPiece = 1 << 20;
  for (std::int64_t offset = kMagic.size(); offset < statistics_.end(); offset += kPiece) {
    bytes.resize(std::min(kPiece, statistics_.end() - offset));
    ReadAt(offset, bytes);
  }
}

CheckedBody::OpenSection& CheckedBody::SectionAt(std::int64_t offset) {
  if (offset >= statistics_.offset && offset < statistics_.end()) {
    return statistics_;
  }
  if (stripe_.empty() || offset < stripe_.front().offset || offset >= stripe_.back().end()) {
    const std::vector<Section>& footers = checksums_.stripe_footers;
    const std::size_t index =
        std::ranges::upper_bound(footers, offset, {}, &Section::end) - footers.begin();
    if (index == footers.size() || offset < checksums_.stripe_offsets[index]) {
      throw orc::ParseError("it refers to bytes outside its stripes");
    }
    OpenStripe(index);
  }
  return *std::ranges::upper_bound(stripe_, offset, {}, &Section::end);
}

void CheckedBody::OpenStripe(std::size_t index) {
  OpenSection last{checksums_.stripe_footers[index]};
  Keep(last, last.offset, last.length);
  stripe_ = {last};
  std::vector<OpenSection> sections;
  try {
    // This reads through ReadAt, which finds the bytes that were just kept.
    const Message description(
        StreamReader(*this, checksums_.compression, last.offset, last.length).ReadToEnd());
    const std::string stored = description.Bytes(kChecksumsField).value_or("");
    std::string_view left = stored;
    std::int64_t offset = checksums_.stripe_offsets[index];
    for (const Message& described : description.Children(stripe_footer::kStreams)) {
      sections.push_back({TakeSection(offset, SizeField(described, stream::kLength), left)});
      offset = sections.back().end();
    }
    if (offset != last.offset) {
      throw orc::ParseError("a stripe's streams do not fill it");
    }
  } catch (...) {
    stripe_.clear();
    throw;
  }
  sections.push_back(std::move(last));
  stripe_ = std::move(sections);
}

std::size_t CheckedBody::ReadSome(OpenSection& section, std::int64_t offset,
                                  std::span<char> buffer) {
  if (offset < section.kept_offset || offset >= section.kept_offset + std::ssize(section.kept)) {
    // Whole blocks go straight into the buffer. Only one that is wanted in part is copied.
    const std::int64_t start = offset - (offset - section.offset) % kChecksumBlock;
    const std::int64_t left = section.end() - start;
    const std::int64_t whole =
        std::ssize(buffer) >= left ? left : std::ssize(buffer) / kChecksumBlock * kChecksumBlock;
    if (start == offset && whole > 0) {
      ReadBlocks(section, offset, buffer.first(whole));
      return whole;
    }
    Keep(section, start, std::min(left, kChecksumBlock));
  }
  return section.kept.copy(buffer.data(), buffer.size(), offset - section.kept_offset);
}

void CheckedBody::Keep(OpenSection& section, std::int64_t offset, std::int64_t length) {
  std::string bytes(length, '\0');
  ReadBlocks(section, offset, bytes);
  section.kept = std::move(bytes);
  section.kept_offset = offset;
}

void CheckedBody::ReadBlocks(const Section& section, std::int64_t offset, std::span<char> buffer) {
  file_.ReadAt(offset, buffer);
  const std::string_view bytes(buffer.data(), buffer.size());
  for (std::int64_t start = 0; start < std::ssize(bytes); start += kChecksumBlock) {
    const std::size_t block = (offset + start - section.offset) / kChecksumBlock;
    if (Crc32(bytes.substr(start, kChecksumBlock)) != WordAt(section.checksums, block)) {
      ThrowChecksumMismatch(path(), fmt::format("the block at byte {}", offset + start));
    }
  }
}

}  // namespace skep::orc_format
