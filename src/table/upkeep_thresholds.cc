#include "table/upkeep_thresholds.h"

#include <fmt/format.h>

#include "skep/error.h"
#include "types/value_text.h"

namespace skep {

double CompactionThreshold(const Settings& settings, const Table& table,
                           const std::string& setting) {
  const std::optional<std::string> own =
      FindProperty(table.properties, "compactorthreshold." + setting);
  const std::optional<double> value = ParseDouble(own.value_or(settings.Text(setting)));
  if (!value) {
    throw Error(ErrorCode::kInvalid, fmt::format("'compactorthreshold.{}' of {} is not a number",
                                                 setting, table.name.ToString()));
  }
  return *value;
}

}  // namespace skep
