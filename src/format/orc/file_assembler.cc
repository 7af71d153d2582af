#include "format/orc/file_assembler.h"

#include <utility>

#include "format/orc/block_compressor.h"
#include "format/orc/checksums.h"
#include "format/orc/iceberg_attributes.h"
#include "format/orc/statistics.h"

namespace skep::orc_format {

namespace {

// Readers decide what to trust in a file by who wrote it. Ours follow Apache's C++ writer in every
// convention, and the tests hold them to it.
constexpr std::uint64_t kWriterVersion = orc::WriterVersion_ORC_135;
constexpr std::uint64_t kWriterId = orc::ORC_CPP_WRITER;

void DescribeTypes(const orc::Type& type, proto::Footer& footer) {
  proto::Footer::Type& described = *footer.add_types();
  described.set_kind(type.getKind());
  if (type.getKind() == orc::CHAR || type.getKind() == orc::VARCHAR) {
    described.set_maximum_length(type.getMaximumLength());
  } else if (type.getKind() == orc::DECIMAL) {
    described.set_precision(type.getPrecision());
    described.set_scale(type.getScale());
  }
  for (std::size_t i = 0; i < type.getSubtypeCount(); ++i) {
    described.add_subtypes(type.getSubtype(i)->getColumnId());
    if (type.getKind() == orc::STRUCT) {
      described.add_field_names(type.getFieldName(i));
    }
    DescribeTypes(*type.getSubtype(i), footer);
  }
}

}  // namespace

FileAssembler::FileAssembler(std::unique_ptr<OutputFile> file, FileLayout& layout)
    : file_(std::move(file)), layout_(layout) {}

void FileAssembler::Append(const EncodedStripe& stripe) {
  if (footer_.stripes().empty()) {
    file_->Append(kMagic);
    file_statistics_ = stripe.statistics;
  } else {
    for (std::size_t id = 0; id < file_statistics_.size(); ++id) {
      MergeStatistics(file_statistics_[id], stripe.statistics[id],
                      *layout_.root->getTypeByColumnId(id));
    }
  }
  const std::string_view stripe_footer =
      std::string_view(stripe.bytes).substr(stripe.index_length + stripe.data_length);
  AppendChecksums(*footer_.mutable_checksums(), stripe_footer);
  proto::Footer::Stripe& described = *footer_.add_stripes();
  described.set_offset(file_->size());
  described.set_index_length(stripe.index_length);
  described.set_data_length(stripe.data_length);
  described.set_footer_length(stripe_footer.size());
  described.set_rows(stripe.rows);
  stripe_statistics_.add_stripes()->mutable_columns()->Add(stripe.statistics.begin(),
                                                           stripe.statistics.end());
  rows_ += stripe.rows;
  file_->Append(stripe.bytes);
}

void FileAssembler::CompleteFooter(const Properties& user_metadata) {
  footer_.set_header_length(kMagic.size());
  footer_.set_content_length(file_->size());
  DescribeTypes(*layout_.root, footer_);
  for (const auto& [name, value] : user_metadata) {
    proto::Footer::UserMetadata& item = *footer_.add_user_metadata();
    item.set_name(name);
    item.set_value(value);
  }
  footer_.set_rows(rows_);
  for (const proto::ColumnStatistics& column : file_statistics_) {
    footer_.add_statistics(column.SerializeAsString());
  }
  footer_.set_row_index_stride(layout_.choices.stride);
  footer_.set_writer(kWriterId);
  // Told of the proleptic calendar, Iceberg's Java reader would convert old dates to the hybrid.
  if (layout_.ids) {
    AddIcebergAttributes(footer_, layout_.ids->row);
  } else {
    footer_.set_calendar(layout_.choices.proleptic ? kProlepticCalendar : kHybridCalendar);
  }
  footer_.set_software_version(std::string(ORC_VERSION).append(kSoftwareSuffix));
}

std::int64_t FileAssembler::Close(const Properties& user_metadata) {
  if (footer_.stripes().empty()) {
    file_->Append(kMagic);
    file_statistics_ = StripeEncoder(layout_).Finish().statistics;
  }
  BlockCompressor compressor(layout_.choices);
  std::string tail;
  compressor.Append(tail, stripe_statistics_.SerializeAsString());
  AppendChecksums(*footer_.mutable_checksums(), tail);
  const std::size_t metadata_length = tail.size();
  CompleteFooter(user_metadata);
  compressor.Append(tail, footer_.SerializeAsString());

  proto::PostScript script;
  script.set_footer_length(tail.size() - metadata_length);
  script.set_compression(layout_.choices.codec);
  script.set_block_size(layout_.choices.block_size);
  script.add_format_version(0);
  script.add_format_version(12);
  script.set_metadata_length(metadata_length);
  script.set_writer_version(kWriterVersion);
  script.set_magic(kMagic);
  SealPostScript(script, std::string_view(tail).substr(metadata_length));
  const std::string bytes = script.SerializeAsString();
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
