#include <stdexcept>
#include <utility>

#include "base/strings.h"
#include "format/orc/input.h"
#include "format/orc/orc_files.h"
#include "format/orc/types.h"

namespace skep {
namespace orc_format {
namespace {

EventRanges RangesIn(const orc::Statistics& statistics, const orc::Type& root) {
  EventRanges ranges;
  for (std::size_t i = 0; i < ranges.size(); ++i) {
    const auto id = static_cast<std::uint32_t>(root.getSubtype(i)->getColumnId());
    if (id >= statistics.getNumberOfColumns()) {
      continue;
    }
    const auto* integers =
        dynamic_cast<const orc::IntegerColumnStatistics*>(statistics.getColumnStatistics(id));
    if (integers != nullptr && integers->getNumberOfValues() > 0 && integers->hasMinimum() &&
        integers->hasMaximum()) {
      ranges[i] = IntegerRange{integers->getMinimum(), integers->getMaximum()};
    }
  }
  return ranges;
}

EventRanges RangesIn(const proto::StripeStatistics::Stripe& stripe, const orc::Type& root) {
  EventRanges ranges;
  for (std::size_t i = 0; i < ranges.size(); ++i) {
    const auto id = static_cast<int>(root.getSubtype(i)->getColumnId());
    if (id >= stripe.columns_size() || stripe.columns(id).values() == 0) {
      continue;
    }
    const proto::ColumnStatistics::Integers& integers = stripe.columns(id).integers();
    if (integers.has_minimum() && integers.has_maximum()) {
      ranges[i] = IntegerRange{integers.minimum(), integers.maximum()};
    }
  }
  return ranges;
}

OrcFileFacts Inspect(InputFile& file) {
  const Tail tail = ReadTail(file);
  const Input input(file, &tail);
  const orc::Reader& reader = input.reader();
  OrcFileFacts facts{
      .rows = tail.rows, .is_event_file = AreEventColumns(tail.columns), .columns = tail.columns};
  facts.compression = ToUpper(orc::compressionKindToString(reader.getCompression()));
  for (const std::string& key : reader.getMetadataKeys()) {
    facts.user_metadata[key] = reader.getMetadataValue(key);
  }
  if (facts.is_event_file) {
    facts.events = RangesIn(*reader.getStatistics(), reader.getType());
  }
  const proto::StripeStatistics statistics = facts.is_event_file && tail.stripes.size() > 1
                                                 ? ReadStripeStatistics(input)
                                                 : proto::StripeStatistics();
  for (const Stripe& stripe : tail.stripes) {
    OrcStripeFacts& found = facts.stripes.emplace_back(stripe.offset, stripe.rows);
    if (tail.stripes.size() == 1) {
      found.events = facts.events;
    } else if (std::cmp_equal(statistics.stripes_size(), reader.getNumberOfStripes())) {
      found.events = RangesIn(statistics.stripes(static_cast<int>(stripe.index)), reader.getType());
    }
  }
  return facts;
}

std::optional<std::string> ReadTypeBytes(InputFile& file) {
  thread_local proto::FooterTypes footer;  // Keeps its memory from one file to the next.
  if (!footer.ParseFromString(CheckedTail(file).ReadFooter().value_or(""))) {
    return std::nullopt;
  }
  footer.clear_statistics();
  footer.mutable_unknown_fields()->clear();
  return footer.types().empty() ? std::nullopt : std::optional(footer.SerializeAsString());
}

}  // namespace
}  // namespace orc_format

std::optional<std::string> OrcSchemaBytes(InputFile& file) {
  try {
    return file.size() > 0 ? orc_format::ReadTypeBytes(file) : std::nullopt;
  } catch (const Error&) {
    throw;
  } catch (const std::runtime_error&) {
    return std::nullopt;
  }
}

OrcFileFacts InspectOrcFile(InputFile& file) {
  if (file.size() == 0) {
    return {};
  }
  return orc_format::BlameFile(file.path(), [&] { return orc_format::Inspect(file); });
}

}  // namespace skep
