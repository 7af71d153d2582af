#include "format/losses.h"

#include <fmt/format.h>

namespace skep {

Error HiddenValuesError(const FileSchema& schema, std::string_view what, std::string_view advice) {
  const bool was_asked = schema.settings.Flag(kLosslessReads);
  return {
      ErrorCode::kColumnMismatch,
      fmt::format("rewriting the rows as those of {} would lose values: {}", schema.table, what),
      fmt::format("{}\nNothing was changed. To accept the loss: SET {}={};", advice,
                  was_asked ? kLosslessReads : kLossyRewrites, !was_asked)};
}

void CheckWrittenValues(const FileWriter& writer, const Settings& settings, Warnings& warnings) {
  Warnings misfits;
  writer.Report(misfits);
  for (std::string& misfit : misfits.Take()) {
    if (!settings.Flag(kLossyWrites)) {
      throw Error(
          ErrorCode::kInvalid, misfit,
          fmt::format("Choose another format. To write them all the same, as Hive does: SET "
                      "{}=true;",
                      kLossyWrites));
    }
    warnings.Add(std::move(misfit));
  }
}

}  // namespace skep
