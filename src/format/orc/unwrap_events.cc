// Making a plain ORC file of an event file's rows, without decoding them. The struct `row` and its
// members are the file's last columns, so their streams only need new numbers.
#include <algorithm>

#include "format/orc/block_compressor.h"
#include "format/orc/body.h"
#include "format/orc/iceberg_attributes.h"
#include "format/orc/orc_files.h"
#include "format/orc/types.h"

namespace skep {
namespace orc_format {
namespace {

constexpr int kRowColumn = kEventColumns + 1;

bool IsIndex(const StripeStreams::Place& place) {
  return place.kind == orc::StreamKind_ROW_INDEX || place.kind == orc::StreamKind_BLOOM_FILTER ||
         place.kind == orc::StreamKind_BLOOM_FILTER_UTF8;
}

// Readers go by the ids, but people who look into the file go by the names.
void RenameMembers(proto::Footer& footer, std::uint64_t column, const Type& type) {
  proto::Footer::Type& stored = *footer.mutable_types(static_cast<int>(column));
  const std::vector<Field>& members =
      (type.kind() == TypeKind::kMap ? type.element() : type).children();
  for (int i = 0; i < stored.subtypes_size(); ++i) {
    if (stored.kind() == orc::STRUCT) {
      stored.set_field_names(i, members.at(i).name);
    }
    RenameMembers(footer, stored.subtypes(i), members.at(i).type);
  }
}

class EventUnwrapper {
 public:
  EventUnwrapper(InputFile& events, OutputFile& output)
      : tail_(ReadTail(events)),
        body_(events, tail_),
        output_(output),
        choices_{.codec = tail_.compression.codec,
                 .block_size = static_cast<std::int64_t>(tail_.compression.block_size)} {}

  std::int64_t Run(const StoredFields& columns) {
    output_.Append(kMagic);
    for (const Stripe& stripe : tail_.stripes) {
      CopyStripe(stripe);
    }
    std::string ending;
    compressor_.Append(ending, StripeStatistics().SerializeAsString());
    AppendChecksums(*footer_.mutable_checksums(), ending);
    const std::size_t metadata_length = ending.size();
    CompleteFooter(columns);
    compressor_.Append(ending, footer_.SerializeAsString());
    // It still names the first writer, whose conventions the streams follow.
    proto::PostScript script = tail_.message.post_script();
    script.clear_checksum();
    script.set_metadata_length(metadata_length);
    script.set_footer_length(ending.size() - metadata_length);
    SealPostScript(script, std::string_view(ending).substr(metadata_length));
    const std::string bytes = script.SerializeAsString();
    output_.Append(ending + bytes + static_cast<char>(bytes.size()));
    const std::int64_t size = output_.size();
    output_.Close();
    return size;
  }

 private:
  void CopyStripe(const Stripe& stripe) {
    const StripeStreams streams = body_.OpenStripe(stripe);
    std::vector<StripeStreams::Place> places = streams.places();
    std::erase_if(places, [](const auto& place) { return place.column < kRowColumn; });
    std::ranges::stable_sort(places, {}, [](const StripeStreams::Place& place) {
      return std::pair(!IsIndex(place), place.bytes.offset);
    });
    proto::Footer::Stripe& described = *footer_.add_stripes();
    described.set_offset(output_.size());
    described.set_rows(stripe.rows);
    proto::StripeFooter footer;
    std::int64_t index_length = 0;
    for (const StripeStreams::Place& place : places) {
      proto::StripeFooter::Stream& stream = *footer.add_streams();
      stream.set_kind(place.kind);
      stream.set_column(place.column - kRowColumn);
      stream.set_length(place.bytes.length);
      CopyStream(place.bytes, *footer.mutable_checksums());
      index_length += IsIndex(place) ? place.bytes.length : 0;
    }
    for (int column = kRowColumn; column < tail_.footer().types_size(); ++column) {
      *footer.add_encodings() = streams.encoding(column);
    }
    if (!streams.writer_zone().empty()) {
      footer.set_writer_zone(streams.writer_zone());
    }
    described.set_index_length(index_length);
    described.set_data_length(output_.size() - described.offset() - index_length);
    std::string stored;
    compressor_.Append(stored, footer.SerializeAsString());
    AppendChecksums(*footer_.mutable_checksums(), stored);
    described.set_footer_length(stored.size());
    output_.Append(stored);
  }

  void CopyStream(ByteRange range, std::string& checksums) {
    constexpr std::int64_t kPiece = 1 << 20;  // Whole blocks of checksums.
    for (std::int64_t offset = range.offset; offset < range.end(); offset += kPiece) {
      buffer_.resize(std::min(kPiece, range.end() - offset));
      body_.file().ReadAt(offset, buffer_);
      AppendChecksums(checksums, buffer_);
      output_.Append(buffer_);
    }
  }

  proto::StripeStatistics StripeStatistics() {
    const proto::StripeStatistics all = body_.ReadStripeStatistics();
    proto::StripeStatistics kept;
    for (std::size_t i = 0; !all.stripes().empty() && i < tail_.stripes.size(); ++i) {
      const auto& columns = all.stripes(static_cast<int>(tail_.stripes[i].index)).columns();
      kept.add_stripes()->mutable_columns()->Add(
          columns.begin() + std::min(kRowColumn, columns.size()), columns.end());
    }
    return kept;
  }

  void CompleteFooter(const StoredFields& columns) {
    const proto::Footer& old = tail_.footer();
    footer_.set_header_length(kMagic.size());
    footer_.set_content_length(output_.size());
    for (int column = kRowColumn; column < old.types_size(); ++column) {
      proto::Footer::Type& type = *footer_.add_types() = old.types(column);
      type.clear_attributes();
      for (std::uint64_t& member : *type.mutable_subtypes()) {
        member -= kRowColumn;
      }
      if (type.kind() == orc::VARCHAR) {
        type.set_kind(orc::STRING);
        type.clear_maximum_length();
      }
      if (column < old.statistics_size()) {
        footer_.add_statistics(old.statistics(column));
      }
    }
    RenameMembers(footer_, 0, Type::Struct(columns.columns));
    AddIcebergAttributes(footer_, columns.row);
    footer_.set_rows(tail_.rows);
    footer_.set_row_index_stride(old.row_index_stride());
    footer_.set_writer(tail_.writer);
    if (old.has_software_version()) {
      footer_.set_software_version(old.software_version());
    }
  }

  const Tail tail_;
  Body body_;
  OutputFile& output_;
  const WriteChoices choices_;
  BlockCompressor compressor_{choices_};
  proto::Footer footer_;
  std::string buffer_;
};

}  // namespace
}  // namespace orc_format

bool CanUnwrap(const OrcFileFacts& facts) {
  return facts.compression != "LZO";
}

std::int64_t UnwrapOrcEvents(InputFile& events, OutputFile& output, const StoredFields& columns) {
  return orc_format::BlameFile(
      events.path(), [&] { return orc_format::EventUnwrapper(events, output).Run(columns); });
}

}  // namespace skep
