// The table properties and settings that steer ORC. A property outranks a setting.
#pragma once

#include <cstdint>
#include <optional>
#include <set>

#include <orc/Common.hh>

#include "format/format.h"

namespace skep::orc_format {

struct ReadChoices {
  int positional_levels = 0;  // How many levels of structs are matched by position, come what may.
  std::optional<bool> unmarked_is_proleptic;  // If the user has said.
  TimeZone zone;                              // The session's.
};

struct WriteChoices {
  orc::CompressionKind codec = orc::CompressionKind_NONE;
  std::int64_t block_size = 0;
  std::int64_t stripe_size = 0;
  std::int64_t stripe_rows = 0;
  std::int64_t stride = 0;  // Rows in a row group, or 0 for no index.
  double dictionary_threshold = 0;
  std::size_t dictionary_sample = 0;  // This many values decide whether to go on with a dictionary.
  std::set<std::uint64_t> bloom_columns;
  double bloom_false_positives = 0;
  bool proleptic = true;
};

// Both throw kInvalid or kUnsupported, naming the property.
ReadChoices ChooseForReading(const FileSchema& schema);
// `columns` is the struct, within the file's schema, that holds the table's columns.
WriteChoices ChooseForWriting(const FileSchema& schema, const orc::Type& columns);

}  // namespace skep::orc_format
