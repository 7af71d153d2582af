#include "format/orc/tail.h"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "skep/column.h"

namespace skep::orc_format {
namespace {

std::vector<Stripe> ListStripes(const proto::Footer& footer, std::int64_t file_size) {
  std::vector<Stripe> stripes;
  Int128 end = 0;
  Int128 rows = 0;
  for (std::size_t index = 0; const proto::Footer::Stripe& stripe : footer.stripes()) {
    const Int128 data_offset = Int128{stripe.offset()} + stripe.index_length();
    const Int128 footer_offset = data_offset + stripe.data_length();
    const Int128 previous_end = std::exchange(end, footer_offset + stripe.footer_length());
    if (stripe.offset() < previous_end || end >= file_size || stripe.footer_length() == 0) {
      throw orc::ParseError(fmt::format("stripe {} is out of place", index));
    }
    if (stripe.rows() > 0) {
      stripes.push_back({.index = index,
                         .offset = static_cast<std::int64_t>(stripe.offset()),
                         .data_offset = static_cast<std::int64_t>(data_offset),
                         .footer_offset = static_cast<std::int64_t>(footer_offset),
                         .end = static_cast<std::int64_t>(end),
                         .first_row = static_cast<std::int64_t>(rows),
                         .rows = static_cast<std::int64_t>(stripe.rows())});
    }
    rows += stripe.rows();
    ++index;
  }
  if (rows != footer.rows() || rows > INT64_MAX) {
    throw orc::ParseError(fmt::format("its stripes hold {} rows of {}", rows, footer.rows()));
  }
  return stripes;
}

// Types are numbered from the root down, each before its members. Returns the number after the
// last of those.
std::uint64_t CheckTypes(const proto::Footer& footer, std::uint64_t id, int depth) {
  constexpr int kDeepest = 1000;
  if (std::cmp_greater_equal(id, footer.types_size()) || depth > kDeepest) {
    throw orc::ParseError("its types do not form a tree");
  }
  const proto::Footer::Type& type = footer.types(static_cast<int>(id));
  if (type.kind() == orc::STRUCT && type.field_names_size() != type.subtypes_size()) {
    throw orc::ParseError("a struct has a field without a name");
  }
  std::uint64_t next = id + 1;
  for (const std::uint64_t member : type.subtypes()) {
    next = CheckTypes(footer, member == next ? member : UINT64_MAX, depth + 1);
  }
  return next;
}

}  // namespace

Error DamagedFile(const std::string& path, const std::exception& cause) {
  return {ErrorCode::kCorruptFile,
          fmt::format("{} is damaged or is not an ORC file: {}", path, cause.what()),
          "Restore the file, or move it out of the table's directory."};
}

std::span<const Stripe> Tail::StripesFrom(std::int64_t first_offset,
                                          std::int64_t end_offset) const {
  const auto from = [&](std::int64_t offset) {
    return std::ranges::lower_bound(stripes, offset, {}, &Stripe::offset);
  };
  return {from(first_offset), from(end_offset)};
}

proto::ColumnStatistics Tail::Statistics(std::uint64_t column) const {
  return std::cmp_less(column, footer().statistics_size())
             ? ParseMessage<proto::ColumnStatistics>(footer().statistics(static_cast<int>(column)))
             : proto::ColumnStatistics();
}

Tail ReadTail(InputFile& file) {
  CheckedTail checked(file);
  Tail tail;
  proto::Footer& footer = *tail.message.mutable_footer();
  footer = ParseMessage<proto::Footer>(checked.ReadFooter());
  tail.checksums = checked.Checksums(footer);
  if (std::cmp_not_equal(CheckTypes(footer, 0, 0), footer.types_size())) {
    throw orc::ParseError("its types do not form a tree");
  }
  *tail.message.mutable_post_script() = checked.script();
  tail.message.set_file_length(file.size());
  tail.message.set_post_script_length(checked.script_length());
  tail.compression = checked.compression();
  tail.stripes = ListStripes(footer, file.size());
  tail.rows = static_cast<std::int64_t>(footer.rows());
  tail.group_rows = static_cast<std::uint32_t>(footer.row_index_stride());
  tail.writer = footer.writer();
  tail.writer_version = checked.script().writer_version();
  tail.written_by_skep = footer.software_version().ends_with(kSoftwareSuffix);
  if (footer.calendar() != 0) {
    tail.proleptic = footer.calendar() == kProlepticCalendar;
  }
  return tail;
}

std::optional<bool> Tail::IsProleptic(std::optional<bool> if_unmarked) const {
  // The C++ library, which pyarrow uses, never had another calendar.
  if (proleptic || writer == orc::ORC_CPP_WRITER) {
    return proleptic.value_or(true);
  }
  // Hive 2 did not write this key, and Hive 4 records its calendar.
  const bool is_from_hive_3 = std::ranges::any_of(footer().user_metadata(), [](const auto& item) {
    return item.name() == "hive.acid.version";
  });
  return !if_unmarked && is_from_hive_3 ? true : if_unmarked;
}

}  // namespace skep::orc_format
