#include <functional>
#include <stdexcept>
#include <utility>

#include "base/strings.h"
#include "format/orc/body.h"
#include "format/orc/library.h"
#include "format/orc/options.h"
#include "format/orc/orc_files.h"
#include "format/orc/types.h"

namespace skep {
namespace orc_format {
namespace {

// `statistics` gives those of a column, by its id.
EventRanges RangesIn(const Tail& tail,
                     const std::function<proto::ColumnStatistics(int)>& statistics) {
  EventRanges ranges;
  for (int i = 0; std::optional<IntegerRange>& range : ranges) {
    const proto::ColumnStatistics column =
        statistics(static_cast<int>(tail.footer().types(0).subtypes(i++)));
    if (column.values() > 0 && column.integers().has_minimum() && column.integers().has_maximum()) {
      range = IntegerRange{column.integers().minimum(), column.integers().maximum()};
    }
  }
  return ranges;
}

OrcFileFacts Inspect(InputFile& file) {
  const Tail tail = ReadTail(file);
  OrcFileFacts facts{.rows = tail.rows, .columns = ColumnsOf(tail)};
  facts.is_event_file = AreEventColumns(facts.columns);
  facts.compression = ToUpper(orc::compressionKindToString(tail.compression.codec));
  for (const proto::Footer::UserMetadata& item : tail.footer().user_metadata()) {
    facts.user_metadata.try_emplace(item.name(), item.value());
  }
  if (facts.is_event_file) {
    facts.events = RangesIn(tail, [&](int id) { return tail.Statistics(id); });
  }
  const proto::StripeStatistics statistics = facts.is_event_file && tail.stripes.size() > 1
                                                 ? Body(file, tail).ReadStripeStatistics()
                                                 : proto::StripeStatistics();
  for (const Stripe& stripe : tail.stripes) {
    OrcStripeFacts& found = facts.stripes.emplace_back(stripe.offset, stripe.rows);
    if (tail.stripes.size() == 1) {
      found.events = facts.events;
    } else if (!statistics.stripes().empty()) {
      const auto& columns = statistics.stripes(static_cast<int>(stripe.index)).columns();
      found.events = RangesIn(tail, [&](int id) {
        return id < columns.size() ? columns[id] : proto::ColumnStatistics();
      });
    }
  }
  return facts;
}

std::optional<std::string> ReadTypeBytes(InputFile& file) {
  thread_local proto::FooterTypes footer;  // Keeps its memory from one file to the next.
  if (!footer.ParseFromString(CheckedTail(file).ReadFooter())) {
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

bool KnowsOrcCalendar(InputFile& file, const FileSchema& schema) {
  const orc_format::Tail tail =
      orc_format::BlameFile(file.path(), [&] { return orc_format::ReadTail(file); });
  return tail.IsProleptic(orc_format::ChooseForReading(schema).unmarked_is_proleptic).has_value();
}

}  // namespace skep
