#include "format/orc/file_assembler.h"

#include <utility>

#include "format/orc/block_compressor.h"
#include "format/orc/checksums.h"
#include "format/orc/fields.h"
#include "format/orc/statistics.h"

namespace skep::orc_format {

namespace {

// Readers decide what to trust in a file by who wrote it. Ours follow Apache's C++ writer in every
// convention, and the tests hold them to it.
constexpr std::uint64_t kWriterVersion = orc::WriterVersion_ORC_135;
constexpr std::uint64_t kWriterId = orc::ORC_CPP_WRITER;

void DescribeTypes(const orc::Type& type, std::vector<Message>& types) {
  Message& described = types.emplace_back();
  described.SetUnsigned(type_description::kKind, type.getKind());
  if (type.getKind() == orc::CHAR || type.getKind() == orc::VARCHAR) {
    described.SetUnsigned(type_description::kMaximumLength, type.getMaximumLength());
  } else if (type.getKind() == orc::DECIMAL) {
    described.SetUnsigned(type_description::kPrecision, type.getPrecision());
    described.SetUnsigned(type_description::kScale, type.getScale());
  }
  std::vector<std::uint64_t> members;
  std::vector<std::string> names;
  for (std::size_t i = 0; i < type.getSubtypeCount(); ++i) {
    members.push_back(type.getSubtype(i)->getColumnId());
    if (type.getKind() == orc::STRUCT) {
      names.push_back(type.getFieldName(i));
    }
  }
  described.SetPacked(type_description::kSubtypes, members);
  described.SetRepeatedBytes(type_description::kFieldNames, std::move(names));
  for (std::size_t i = 0; i < type.getSubtypeCount(); ++i) {
    DescribeTypes(*type.getSubtype(i), types);
  }
}

}  // namespace

FileAssembler::FileAssembler(std::unique_ptr<OutputFile> file, FileLayout& layout)
    : file_(std::move(file)), layout_(layout) {}

void FileAssembler::Append(const EncodedStripe& stripe) {
  if (stripes_.empty()) {
    file_->Append(kMagic);
    file_statistics_ = stripe.statistics;
  } else {
    for (std::size_t id = 0; id < file_statistics_.size(); ++id) {
      file_statistics_[id] = MergeStatistics(file_statistics_[id], stripe.statistics[id],
                                             *layout_.root->getTypeByColumnId(id));
    }
  }
  const std::string_view stripe_footer =
      std::string_view(stripe.bytes).substr(stripe.index_length + stripe.data_length);
  AppendChecksums(checksums_, stripe_footer);
  Message& information = stripes_.emplace_back();
  information.SetUnsigned(stripe_information::kOffset, file_->size());
  information.SetUnsigned(stripe_information::kIndexLength, stripe.index_length);
  information.SetUnsigned(stripe_information::kDataLength, stripe.data_length);
  information.SetUnsigned(stripe_information::kFooterLength, stripe_footer.size());
  information.SetUnsigned(stripe_information::kRows, stripe.rows);
  stripe_statistics_.emplace_back().SetChildren(metadata::kColumnStatistics, stripe.statistics);
  rows_ += stripe.rows;
  file_->Append(stripe.bytes);
}

Message FileAssembler::Footer(const Properties& user_metadata) const {
  std::vector<Message> types;
  DescribeTypes(*layout_.root, types);
  std::vector<Message> items;
  for (const auto& [name, value] : user_metadata) {
    Message& item = items.emplace_back();
    item.SetBytes(user_metadata::kName, name);
    item.SetBytes(user_metadata::kValue, value);
  }
  const WriteChoices& choices = layout_.choices;
  Message described;
  described.SetUnsigned(footer::kHeaderLength, kMagic.size());
  described.SetUnsigned(footer::kContentLength, file_->size());
  described.SetChildren(footer::kStripes, stripes_);
  described.SetChildren(footer::kTypes, types);
  described.SetChildren(footer::kUserMetadata, items);
  described.SetUnsigned(footer::kRows, rows_);
  described.SetChildren(footer::kStatistics, file_statistics_);
  described.SetUnsigned(footer::kRowIndexStride, choices.stride);
  described.SetUnsigned(footer::kWriter, kWriterId);
  described.SetUnsigned(footer::kCalendar,
                        choices.proleptic ? footer::kProlepticCalendar : footer::kHybridCalendar);
  described.SetBytes(footer::kSoftwareVersion, std::string(ORC_VERSION).append(kSoftwareSuffix));
  described.SetBytes(kChecksumsField, checksums_);
  return described;
}

std::int64_t FileAssembler::Close(const Properties& user_metadata) {
  if (stripes_.empty()) {
    file_->Append(kMagic);
    file_statistics_ = StripeEncoder(layout_).Finish().statistics;
  }
  Message all_stripes;
  all_stripes.SetChildren(metadata::kStripeStatistics, stripe_statistics_);
  BlockCompressor compressor(layout_.choices);
  std::string tail;
  compressor.Append(tail, all_stripes.Serialize());
  AppendChecksums(checksums_, tail);
  const std::size_t metadata_length = tail.size();
  compressor.Append(tail, Footer(user_metadata).Serialize());

  Message last;
  last.SetUnsigned(post_script::kFooterLength, tail.size() - metadata_length);
  last.SetUnsigned(post_script::kCompression, layout_.choices.codec);
  last.SetUnsigned(post_script::kBlockSize, layout_.choices.block_size);
  last.SetPacked(post_script::kFormatVersion, {0, 12});
  last.SetUnsigned(post_script::kMetadataLength, metadata_length);
  last.SetUnsigned(post_script::kWriterVersion, kWriterVersion);
  last.SetBytes(post_script::kMagicText, std::string(kMagic));
  SealPostScript(last, std::string_view(tail).substr(metadata_length));
  const std::string bytes = last.Serialize();
  file_->Append(tail + bytes + static_cast<char>(bytes.size()));
  const std::int64_t size = file_->size();
  file_->Close();
  return size;
}

void SizeEstimate::AddStripe(const EncodedStripe& stripe) {
  written_ += std::ssize(stripe.bytes);
  finished_ += stripe.plain_size;
  pending_ -= stripe.plain_size;
}

std::int64_t SizeEstimate::Get() const {
  constexpr double kUsualRatio = 0.4;
  const std::int64_t finished = finished_;
  const std::int64_t written = written_;
  const double ratio =
      finished > 0 ? static_cast<double>(written) / static_cast<double>(finished) : kUsualRatio;
  return written + static_cast<std::int64_t>(static_cast<double>(pending_) * ratio);
}

}  // namespace skep::orc_format
