// The schema that Arrow's writers add to a footer. Only it says what a duration counts.
#pragma once

#include <string_view>
#include <vector>

namespace skep::parquet {

inline constexpr std::string_view kArrowSchemaKey = "ARROW:schema";

// For each leaf column in order, "seconds" to "nanoseconds", or nothing if it is not a duration.
// Empty if there is no duration, or the schema is damaged.
std::vector<std::string_view> DurationUnits(std::string_view base64);

}  // namespace skep::parquet
