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

}  // namespace skep
