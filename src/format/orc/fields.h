// Field numbers of the messages in an ORC file, from the format's specification.
#pragma once

#include <cstdint>
#include <string_view>

namespace skep::orc_format {

inline constexpr std::string_view kMagic = "ORC";
// Ends the software version of the files that Skep writes.
inline constexpr std::string_view kSoftwareSuffix = "-skep";
// Skep's own field in the postscript, the footer and a stripe's footer. See checksums.h.
inline constexpr int kChecksumsField = 7537;
// How many bytes of a stream one checksum covers.
inline constexpr std::int64_t kChecksumBlock = 16 << 10;

namespace file_tail {
inline constexpr int kPostScript = 1;
inline constexpr int kFooter = 2;
}  // namespace file_tail

namespace post_script {
inline constexpr int kFooterLength = 1;
inline constexpr int kCompression = 2;
inline constexpr int kBlockSize = 3;
inline constexpr int kFormatVersion = 4;
inline constexpr int kMetadataLength = 5;
inline constexpr int kWriterVersion = 6;
inline constexpr int kMagicText = 8000;
}  // namespace post_script

namespace footer {
inline constexpr int kHeaderLength = 1;
inline constexpr int kContentLength = 2;
inline constexpr int kStripes = 3;
inline constexpr int kTypes = 4;
inline constexpr int kUserMetadata = 5;
inline constexpr int kRows = 6;
inline constexpr int kStatistics = 7;
inline constexpr int kRowIndexStride = 8;
inline constexpr int kWriter = 9;
inline constexpr int kCalendar = 11;
inline constexpr int kSoftwareVersion = 12;

inline constexpr std::uint64_t kHybridCalendar = 1;
inline constexpr std::uint64_t kProlepticCalendar = 2;
}  // namespace footer

namespace stripe_information {
inline constexpr int kOffset = 1;
inline constexpr int kIndexLength = 2;
inline constexpr int kDataLength = 3;
inline constexpr int kFooterLength = 4;
inline constexpr int kRows = 5;
}  // namespace stripe_information

namespace stripe_footer {
inline constexpr int kStreams = 1;
inline constexpr int kEncodings = 2;
inline constexpr int kWriterZone = 3;
}  // namespace stripe_footer

namespace stream {
inline constexpr int kKind = 1;
inline constexpr int kColumn = 2;
inline constexpr int kLength = 3;
}  // namespace stream

namespace encoding {
inline constexpr int kKind = 1;
inline constexpr int kDictionarySize = 2;
inline constexpr int kBloomEncoding = 3;
}  // namespace encoding

namespace row_index {
inline constexpr int kEntries = 1;
// Within an entry.
inline constexpr int kPositions = 1;
inline constexpr int kStatistics = 2;
}  // namespace row_index

namespace bloom_index {
inline constexpr int kFilters = 1;
// Within a filter.
inline constexpr int kHashes = 1;
inline constexpr int kBits = 3;
}  // namespace bloom_index

namespace type_description {
inline constexpr int kKind = 1;
inline constexpr int kSubtypes = 2;
inline constexpr int kFieldNames = 3;
inline constexpr int kMaximumLength = 4;
inline constexpr int kPrecision = 5;
inline constexpr int kScale = 6;
}  // namespace type_description

namespace user_metadata {
inline constexpr int kName = 1;
inline constexpr int kValue = 2;
}  // namespace user_metadata

namespace metadata {
inline constexpr int kStripeStatistics = 1;
inline constexpr int kColumnStatistics = 1;  // Within a stripe's.
}  // namespace metadata

namespace statistics {
inline constexpr int kValues = 1;
inline constexpr int kInteger = 2;
inline constexpr int kDouble = 3;
inline constexpr int kString = 4;
inline constexpr int kBoolean = 5;
inline constexpr int kDecimal = 6;
inline constexpr int kDate = 7;
inline constexpr int kBinary = 8;
inline constexpr int kTimestamp = 9;
inline constexpr int kHasNull = 10;

// Within most of those.
inline constexpr int kMinimum = 1;
inline constexpr int kMaximum = 2;
inline constexpr int kSum = 3;

inline constexpr int kTrueCount = 1;
inline constexpr int kBinarySum = 1;
inline constexpr int kMinimumMillis = 3;
inline constexpr int kMaximumMillis = 4;
inline constexpr int kMinimumNanos = 5;
inline constexpr int kMaximumNanos = 6;
}  // namespace statistics

}  // namespace skep::orc_format
