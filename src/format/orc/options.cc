#include "format/orc/options.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include <fmt/format.h>

#include "base/strings.h"
#include "format/encoder_slots.h"
#include "skep/error.h"
#include "types/value_text.h"

namespace skep::orc_format {
namespace {

constexpr std::int64_t kKiB = 1024;
constexpr std::int64_t kLargest = std::numeric_limits<std::int32_t>::max();
// A compressed block's header has 23 bits for its length.
constexpr std::int64_t kLargestBlock = (1 << 23) - 1;
constexpr std::int64_t kSmallestBlock = 256;
constexpr std::int64_t kUsualBlock = 64 * kKiB;

class Option {
 public:
  // `hive_name` is the setting's older name, if it has one.
  Option(const FileSchema& schema, std::string_view name, std::string_view hive_name = {})
      : name_(name), value_(FindProperty(schema.properties, name)) {
    if (!value_) {
      value_ = schema.settings.Find(name);
    }
    if (!value_ && !hive_name.empty()) {
      name_ = hive_name;
      value_ = schema.settings.Find(hive_name);
    }
  }

  std::string Text(std::string_view otherwise) const {
    return std::string(value_ ? Trim(*value_) : otherwise);
  }

  bool Flag(bool otherwise) const {
    const std::string text = ToLower(Text(otherwise ? "true" : "false"));
    if (text != "true" && text != "false") {
      Refuse("true or false");
    }
    return text == "true";
  }

  std::int64_t Number(std::int64_t otherwise, std::int64_t least, std::int64_t most) const {
    const std::optional<std::int64_t> number = value_ ? ParseInt64(Trim(*value_)) : otherwise;
    if (!number || *number < least || *number > most) {
      Refuse(fmt::format("a whole number from {} to {}", least, most));
    }
    return *number;
  }

  double Real(double otherwise) const {
    const std::optional<double> number = value_ ? ParseDouble(*value_) : otherwise;
    if (!number || std::isnan(*number)) {
      Refuse("a number");
    }
    return *number;
  }

  double Probability(double otherwise) const {
    const double number = Real(otherwise);
    if (number <= 0 || number >= 1) {
      Refuse("a number between 0 and 1");
    }
    return number;
  }

  [[noreturn]] void Refuse(std::string_view wanted, ErrorCode code = ErrorCode::kInvalid) const {
    throw Error(code, fmt::format("{} must be {}, not '{}'", name_, wanted, value_.value_or("")));
  }

 private:
  std::string_view name_;
  std::optional<std::string> value_;
};

orc::CompressionKind ChooseCodec(const Option& option) {
  constexpr std::pair<std::string_view, orc::CompressionKind> kCodecs[] = {
      {"NONE", orc::CompressionKind_NONE},     {"ZLIB", orc::CompressionKind_ZLIB},
      {"SNAPPY", orc::CompressionKind_SNAPPY}, {"ZSTD", orc::CompressionKind_ZSTD},
      {"LZ4", orc::CompressionKind_LZ4},
  };
  // zstd is more than Hive 3.1 can read.
  const std::string chosen = ToUpper(option.Text("SNAPPY"));
  for (const auto& [name, codec] : kCodecs) {
    if (name == chosen) {
      return codec;
    }
  }
  option.Refuse("NONE, ZLIB, SNAPPY, ZSTD or LZ4",
                chosen == "LZO" ? ErrorCode::kUnsupported : ErrorCode::kInvalid);
}

// Adds the primitive columns that `names` covers. `path` is that of `type`, such as "address.city".
void FindBloomColumns(const orc::Type& type, const std::string& path,
                      const std::vector<std::string>& names, bool covered,
                      std::set<std::uint64_t>& ids) {
  covered = covered || std::ranges::any_of(names, [&](const std::string& name) {
              return Trim(name) == "*" || (!path.empty() && EqualsIgnoreCase(Trim(name), path));
            });
  if (covered && type.getSubtypeCount() == 0 && type.getKind() != orc::STRUCT) {
    ids.insert(type.getColumnId());
  }
  for (std::uint64_t i = 0; i < type.getSubtypeCount(); ++i) {
    std::string child_path = path;
    if (type.getKind() == orc::STRUCT) {
      child_path += path.empty() ? "" : ".";
      child_path += type.getFieldName(i);
    }
    FindBloomColumns(*type.getSubtype(i), child_path, names, covered, ids);
  }
}

}  // namespace

ReadChoices ChooseForReading(const FileSchema& schema) {
  ReadChoices choices;
  if (!schema.ids && Option(schema, "orc.force.positional.evolution").Flag(false)) {
    choices.positional_levels = static_cast<int>(
        Option(schema, "orc.force.positional.evolution.level").Number(1, 0, kLargest));
  }
  if (const Option unmarked(schema, "orc.proleptic.gregorian.default");
      !unmarked.Text("").empty()) {
    choices.unmarked_is_proleptic = unmarked.Flag(false);
  }
  choices.zone = schema.settings.Zone();
  return choices;
}

WriteChoices ChooseForWriting(const FileSchema& schema, const orc::Type& columns) {
  WriteChoices choices;
  choices.block_size = std::max(
      kSmallestBlock, Option(schema, "orc.compress.size", "hive.exec.orc.default.buffer.size")
                          .Number(kUsualBlock, 1, kLargestBlock));
  choices.stripe_size = Option(schema, "orc.stripe.size", "hive.exec.orc.default.stripe.size")
                            .Number(64 * kKiB * kKiB, 1, std::numeric_limits<std::int64_t>::max());
  const std::int64_t budget = EncoderBudget(schema.settings);
  choices.stripe_size = std::min(choices.stripe_size, budget);
  // As in Apache's writers, unless the samples of all the columns would fill a stripe.
  constexpr std::size_t kBytesPerSample = 128;
  choices.dictionary_sample = std::clamp<std::size_t>(
      budget / kBytesPerSample / (columns.getMaximumColumnId() + 1), 100, 10'000);
  const std::int64_t stride =
      Option(schema, "orc.row.index.stride", "hive.exec.orc.default.row.index.stride")
          .Number(10'000, 0, kLargest);
  const Option dictionary_threshold(schema, "orc.dictionary.key.threshold",
                                    "hive.exec.orc.dictionary.key.size.threshold");
  FindBloomColumns(columns, "", Split(Option(schema, "orc.bloom.filter.columns").Text(""), ','),
                   false, choices.bloom_columns);
  choices.codec = ChooseCodec(Option(schema, "orc.compress", "hive.exec.orc.default.compress"));
  choices.stride = Option(schema, "orc.create.index").Flag(true) ? stride : 0;
  choices.dictionary_threshold = std::clamp(dictionary_threshold.Real(0.8), 0.0, 1.0);
  choices.bloom_false_positives = Option(schema, "orc.bloom.filter.fpp").Probability(0.05);
  // One thread reads a stripe, so data that compresses well must not all land in one.
  choices.stripe_rows = Option(schema, "orc.stripe.row.count").Number(1 << 20, 1, kLargest);
  choices.proleptic = schema.ids || Option(schema, "orc.proleptic.gregorian").Flag(true);
  return choices;
}

}  // namespace skep::orc_format
