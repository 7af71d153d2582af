#include "format/scan_losses.h"

#include <fmt/format.h>

#include "base/strings.h"
#include "types/utf8.h"

namespace skep {
namespace {

std::string ShortSample(const std::string& value) {
  constexpr std::size_t kMostShown = 40;
  const std::string_view start = FirstCharacters(value, kMostShown);
  return IsValidUtf8(start) ? QuoteString(start) + (start.size() < value.size() ? "..." : "")
                            : "a value";
}

std::string RemedyFor(const std::string& table, const std::string& column, bool is_nested,
                      const Loss& loss) {
  if (loss.remedy == TypeKind::kVoid) {
    return "";
  }
  const std::string type = ToUpper(loss.remedy.ToString());
  if (is_nested) {
    return fmt::format(" To read it, declare that member as {}, with ALTER TABLE {} CHANGE.", type,
                       table);
  }
  const bool is_usual =
      loss.declared.IsNumeric() || (loss.remedy.IsText() && loss.declared != TypeKind::kBoolean);
  return fmt::format(" To read it: {0}ALTER TABLE {1} CHANGE {2} {2} {3};",
                     is_usual ? "" : kAllowAnyTypeChange, table, QuoteName(column), type);
}

}  // namespace

Loss TwinNames(const std::string& one, const std::string& other) {
  return {Loss::Kind::kTwinNames, QuoteName(one) + " and " + QuoteName(other)};
}

void ScanLosses::Note(const Field& column, const std::string& path, Loss loss) {
  const std::scoped_lock lock(mutex_);
  Case& first = cases_[{column.name, loss.kind}];
  if (first.path.empty() || path < first.path) {
    first = {path, column.type.IsNested(), std::move(loss)};
  }
}

void ScanLosses::Report(const std::string& table, Warnings& warnings) const {
  const std::scoped_lock lock(mutex_);
  for (const auto& [key, first] : cases_) {
    const std::string& column = key.first;
    const Loss& loss = first.loss;
    if (loss.kind == Loss::Kind::kTwinNames) {
      warnings.Add(fmt::format(
          "{} has {}, whose names are the same to HiveQL, and column {} of {} shows only one of "
          "them. skep import keeps both.",
          first.path, loss.sample, column, table));
      continue;
    }
    warnings.Add(fmt::format("values of column {} of {} {}: {} has {}, which {} cannot hold.{}",
                             column, table,
                             loss.kind == Loss::Kind::kNull ? "became NULL" : "changed", first.path,
                             ShortSample(loss.sample), ToUpper(loss.declared.ToString()),
                             RemedyFor(table, column, first.is_nested, loss)));
  }
}

}  // namespace skep
