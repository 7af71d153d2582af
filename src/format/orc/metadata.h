// The messages that describe an ORC file, and the values that some of their fields take.
#pragma once

#include <cstdint>
#include <string_view>

#include <orc/Exceptions.hh>

#include "protobuf/orc_metadata/metadata.pb.h"

namespace skep::orc_format {

inline constexpr std::string_view kMagic = "ORC";
// Ends the software version of the files that Skep writes.
inline constexpr std::string_view kSoftwareSuffix = "-skep";

inline constexpr std::uint64_t kHybridCalendar = 1;
inline constexpr std::uint64_t kProlepticCalendar = 2;

// Throws orc::ParseError.
template <class Message>
Message ParseMessage(std::string_view bytes) {
  Message message;
  if (!message.ParseFromString(bytes)) {
    throw orc::ParseError("malformed metadata");
  }
  return message;
}

}  // namespace skep::orc_format
