#include "layout/acid_names.h"

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "base/strings.h"
#include "skep/error.h"

namespace skep::acid {
namespace {

// In the order of DirectoryKind.
constexpr std::array<std::string_view, 3> kPrefixes = {"base_", "delta_", "delete_delta_"};

constexpr int kVersionShift = 29;
constexpr int kBucketShift = 16;

bool IsDigits(std::string_view text) {
  return !text.empty() && text.find_first_not_of("0123456789") == std::string_view::npos;
}

std::optional<DirectoryKind> KindOf(std::string_view name) {
  for (std::size_t kind = 0; kind < kPrefixes.size(); ++kind) {
    if (name.starts_with(kPrefixes[kind])) {
      const std::string_view rest = name.substr(kPrefixes[kind].size());
      const bool numbered = IsDigits(rest.substr(rest.starts_with('-') ? 1 : 0, 1));
      return numbered ? std::optional(static_cast<DirectoryKind>(kind)) : std::nullopt;
    }
  }
  return std::nullopt;
}

}  // namespace

std::string FormatDirectoryName(const DirectoryName& name) {
  std::string text =
      fmt::format("{}{:07}", kPrefixes[static_cast<std::size_t>(name.kind)], name.first);
  if (name.kind != DirectoryKind::kBase) {
    text += fmt::format("_{:07}", name.last);
  }
  if (name.statement) {
    text += fmt::format("_{:04}", *name.statement);
  }
  return name.visibility ? fmt::format("{}_v{:07}", text, *name.visibility) : text;
}

bool LooksLikeDirectoryName(std::string_view name) {
  return KindOf(name).has_value();
}

bool IsPaddedDirectoryName(std::string_view name) {
  if (!LooksLikeDirectoryName(name)) {
    return false;
  }
  const std::string_view number = name.substr(name.find_first_of("-0123456789"));
  return number.starts_with('0') && std::min(number.find('_'), number.size()) == 7;
}

bool IsTelltaleFileName(std::string_view name) {
  return name.starts_with("bucket_") || name == kVersionFile || name == kMetadataFile;
}

std::optional<DirectoryName> ParseDirectoryName(std::string_view name) {
  const std::optional<DirectoryKind> kind = KindOf(name);
  if (!kind) {
    return std::nullopt;
  }
  const auto malformed = [&] {
    return Error(ErrorCode::kCorruptFile,
                 fmt::format("'{}' is not a well-formed name for a base or delta", name),
                 "Move that directory out of the table.");
  };
  const auto number = [&](std::string_view digits) {
    const std::optional<std::int64_t> value = ParseInt64(digits);
    return value ? *value : throw malformed();
  };
  std::vector<std::string> parts =
      Split(name.substr(kPrefixes[static_cast<std::size_t>(*kind)].size()), '_');
  DirectoryName parsed{*kind, WriteId{number(parts[0])}};
  if (parts.back().starts_with('v')) {
    parsed.visibility = number(parts.back().substr(1));
    parts.pop_back();
  }
  const bool base = *kind == DirectoryKind::kBase;
  if (base ? parts.size() != 1 : parts.size() < 2 || parts.size() > 3) {
    throw malformed();
  }
  parsed.last = base ? parsed.first : WriteId{number(parts[1])};
  const std::int64_t statement = parts.size() == 3 ? number(parts[2]) : 0;
  if (parsed.last < parsed.first || statement < 0 || statement >= kMostBuckets ||
      (parsed.first < kNoWrite && !(base && parsed.first == kBaseOfOriginals))) {
    throw malformed();
  }
  if (parts.size() == 3) {
    parsed.statement = static_cast<int>(statement);
  }
  return parsed;
}

std::string EventFileName(int bucket) {
  return fmt::format("bucket_{:05}", bucket);
}

bool IsOriginalFileName(std::string_view name) {
  const std::vector<std::string> parts = Split(name, '_');
  return (parts.size() == 2 || (parts.size() == 4 && parts[2] == "copy" && IsDigits(parts[3]))) &&
         IsDigits(parts[0]) && IsDigits(parts[1]) &&
         ParseInt64(parts[0]).value_or(kMostBuckets) < kMostBuckets;
}

std::int32_t EncodeBucket(int bucket, int statement) {
  if (bucket >= kMostBuckets || statement >= kMostBuckets) {
    throw Error(ErrorCode::kLimitExceeded,
                fmt::format("one write to a transactional partition has room for only {} buckets "
                            "or files",
                            kMostBuckets));
  }
  return (1 << kVersionShift) | (bucket << kBucketShift) | statement;
}

int DecodeBucket(std::int32_t property) {
  return (property >> kVersionShift) == 0 ? property : (property >> kBucketShift) % kMostBuckets;
}

}  // namespace skep::acid
