#include "base/settings.h"

#include <algorithm>
#include <array>
#include <limits>

#include <fmt/format.h>

#include "base/refused_settings.h"
#include "base/strings.h"
#include "base/value_text.h"
#include "skep/error.h"

namespace skep {
namespace {

enum class Kind {
  kFlag,
  kNumber,
  kSignedNumber,
  kFraction,
  kSize,
  kSeconds,
  kTimeLimit,
  kText,
  kZone
};

struct Definition {
  std::string_view key;
  Kind kind;
  std::string_view default_value;
  std::string_view choices = {};  // Separated by '|'. Empty if any text will do.
};

// docs/settings.md explains each of these.
constexpr auto kDefinitions = std::to_array<Definition>({
    {"hive.cli.print.header", Kind::kFlag, "false"},
    {"hive.compactor.abortedtxn.threshold", Kind::kNumber, "1000"},
    {"hive.compactor.delta.num.threshold", Kind::kNumber, "10"},
    {"hive.compactor.delta.pct.threshold", Kind::kFraction, "0.1"},
    {"hive.compactor.initiator.failed.compacts.threshold", Kind::kNumber, "2"},
    {"hive.compactor.initiator.on", Kind::kFlag, "false"},
    {"hive.compactor.worker.threads", Kind::kNumber, "0"},
    {"hive.compat", Kind::kText, "0.12"},
    {"hive.create.as.acid", Kind::kFlag, "false"},
    {"hive.create.as.external.legacy", Kind::kFlag, "false"},
    {"hive.create.as.insert.only", Kind::kFlag, "false"},
    {"hive.decode.partition.name", Kind::kFlag, "false"},
    {"hive.default.fileformat", Kind::kText, "TextFile"},
    {"hive.default.fileformat.managed", Kind::kText, "none"},
    {"hive.default.nulls.last", Kind::kFlag, "false"},
    {"hive.error.on.empty.partition", Kind::kFlag, "false"},
    {"hive.exec.compress.output", Kind::kFlag, "false"},
    {"hive.exec.default.partition.name", Kind::kText, "__HIVE_DEFAULT_PARTITION__"},
    {"hive.exec.drop.ignorenonexistent", Kind::kFlag, "true"},
    {"hive.exec.dynamic.partition", Kind::kFlag, "true"},
    {"hive.exec.dynamic.partition.mode", Kind::kText, "nonstrict", "strict|nonstrict|nostrict"},
    {"hive.exec.dynamic.partition.type.conversion", Kind::kFlag, "false"},
    {"hive.exec.max.created.files", Kind::kNumber, "100000"},
    {"hive.exec.max.dynamic.partitions", Kind::kNumber, "10000"},
    {"hive.exec.max.dynamic.partitions.pernode", Kind::kNumber, "10000"},
    {"hive.exec.schema.evolution", Kind::kFlag, "true"},
    {"hive.exec.script.allow.partial.consumption", Kind::kFlag, "false"},
    {"hive.external.table.purge.default", Kind::kFlag, "false"},
    {"hive.fileformat.check", Kind::kFlag, "true"},
    {"hive.groupby.orderby.position.alias", Kind::kFlag, "false"},
    {"hive.groupby.position.alias", Kind::kFlag, "false"},
    {"hive.insert.into.external.tables", Kind::kFlag, "true"},
    {"hive.int.timestamp.conversion.in.seconds", Kind::kFlag, "false"},
    {"hive.local.time.zone", Kind::kZone, "LOCAL"},
    {"hive.merge.cardinality.check", Kind::kFlag, "true"},
    {"hive.metastore.disallow.incompatible.col.type.changes", Kind::kFlag, "true"},
    {"hive.metastore.warehouse.external.dir", Kind::kText, ""},
    {"hive.msck.path.validation", Kind::kText, "throw", "throw|skip|ignore"},
    {"hive.orderby.position.alias", Kind::kFlag, "true"},
    {"hive.parquet.timestamp.skip.conversion", Kind::kFlag, "true"},
    {"hive.qubole.recover.partitions.path.validation", Kind::kText, "name", "ignore|depth|name"},
    {"hive.query.timeout.seconds", Kind::kTimeLimit, "0s"},
    {"hive.resultset.use.unique.column.names", Kind::kFlag, "true"},
    {"hive.strict.checks.cartesian.product", Kind::kFlag, "false"},
    {"hive.strict.checks.no.partition.filter", Kind::kFlag, "false"},
    {"hive.strict.checks.orderby.no.limit", Kind::kFlag, "false"},
    {"hive.strict.checks.type.safety", Kind::kFlag, "false"},
    {"hive.support.quoted.identifiers", Kind::kText, "column", "column|none|standard"},
    {"hive.table.parameters.default", Kind::kText, ""},
    {"hive.transform.escape.input", Kind::kFlag, "false"},
    {"hive.txn.timeout", Kind::kSeconds, "300s"},
    {"hive.variable.substitute", Kind::kFlag, "true"},
    {"mapreduce.job.reduces", Kind::kSignedNumber, "-1"},
    {"skep.join.by.bucket", Kind::kFlag, "true"},
    {"skep.lock.timeout.seconds", Kind::kNumber, "600"},
    {"skep.memory.limit", Kind::kSize, "0"},
    {"skep.read.lossless", Kind::kFlag, "false"},
    {"skep.rewrite.lossy", Kind::kFlag, "false"},
    {"skep.storage.attempts", Kind::kNumber, "12"},
    {"skep.storage.connections", Kind::kNumber, "32"},
    {"skep.text.strict", Kind::kFlag, "false"},
    {"skep.threads", Kind::kNumber, "0"},
    {"skep.trusted.authors", Kind::kText, ""},
    {"skep.write.lossy", Kind::kFlag, "false"},
    {"skep.write.target.file.size", Kind::kSize, "256MB"},
});

// Some settings have a second name.
std::string_view MainName(std::string_view key) {
  using Names = std::pair<std::string_view, std::string_view>;
  static constexpr auto kSecondAndMainNames = std::to_array<Names>({
      {"hive.merge.size.per.task", "skep.write.target.file.size"},
      {"mapred.reduce.tasks", "mapreduce.job.reduces"},
      {"metastore.create.as.acid", "hive.create.as.acid"},
      {"metastore.warehouse.external.dir", "hive.metastore.warehouse.external.dir"},
  });
  // Spark hands a setting to Hadoop and Hive under this prefix.
  constexpr std::string_view kSparkPrefix = "spark.hadoop.";
  while (key.starts_with(kSparkPrefix)) {
    key.remove_prefix(kSparkPrefix.size());
  }
  const auto* found = std::ranges::find(kSecondAndMainNames, key, &Names::first);
  return found == kSecondAndMainNames.end() ? key : found->second;
}

const Definition* FindDefinition(std::string_view key) {
  const auto* found = std::ranges::find(kDefinitions, MainName(key), &Definition::key);
  return found == kDefinitions.end() ? nullptr : found;
}

// Bytes, with an optional unit as Hadoop takes them: "512m", "2GB" and "2GiB" are all binary.
std::optional<std::int64_t> ParseSize(std::string_view text) {
  const std::size_t digits = std::min(text.find_first_not_of("0123456789"), text.size());
  const std::optional<std::int64_t> count = ParseInt64(text.substr(0, digits));
  std::string unit = ToLower(Trim(text.substr(digits)));
  int shift = 0;
  if (const std::size_t index = std::string_view("kmgt").find(unit.c_str()[0]);
      index != std::string_view::npos) {
    shift = 10 * static_cast<int>(index + 1);
    unit.erase(0, unit.ends_with("ib") ? 2 : 1);
  }
  if (!count || !(unit.empty() || unit == "b") ||
      *count > (std::numeric_limits<std::int64_t>::max() >> shift)) {
    return std::nullopt;
  }
  return *count << shift;
}

// A time with Hive's units, of which seconds are the default.
std::optional<std::int64_t> ParseSeconds(std::string_view text) {
  const std::size_t digits = std::min(text.find_first_not_of("0123456789"), text.size());
  const std::int64_t count = ParseInt64(text.substr(0, digits)).value_or(-1);
  const std::string unit = ToLower(Trim(text.substr(digits)));
  constexpr std::array<std::pair<std::string_view, std::int64_t>, 5> kMillis = {
      {{"ms", 1}, {"s", 1000}, {"m", 60'000}, {"h", 3'600'000}, {"d", 86'400'000}}};
  for (const auto& [prefix, millis] : kMillis) {
    if ((unit.empty() ? "s" : unit).starts_with(prefix) && count >= 0 && count <= INT32_MAX) {
      return (count * millis + 999) / 1000;
    }
  }
  return std::nullopt;
}

// What the value should have been, or nullopt if it is fine.
std::optional<std::string> Complaint(const Definition& definition, const std::string& value) {
  const auto unless = [](bool fine, std::string wanted) {
    return fine ? std::nullopt : std::optional(std::move(wanted));
  };
  switch (definition.kind) {
    case Kind::kFlag:
      return unless(EqualsIgnoreCase(value, "true") || EqualsIgnoreCase(value, "false"),
                    "true or false");
    case Kind::kNumber:
      return unless(ParseInt64(value).value_or(-1) >= 0, "a whole number that is not negative");
    case Kind::kFraction:
      return unless(ParseDouble(value).value_or(-1) >= 0, "a number that is not negative");
    case Kind::kSeconds:
      return unless(ParseSeconds(value).value_or(0) > 0, "a time such as 300s");
    case Kind::kTimeLimit:
      return unless(ParseSeconds(value).has_value(), "a time such as 300s, or 0 for no limit");
    case Kind::kSignedNumber:
      return unless(ParseInt64(value).has_value(), "a whole number");
    case Kind::kSize:
      return unless(ParseSize(value).has_value(), "a size such as 512MB");
    case Kind::kZone:
      return unless(EqualsIgnoreCase(value, "LOCAL") || TimeZone::Find(value),
                    "a time zone such as Europe/Paris, or LOCAL");
    case Kind::kText:
      break;
  }
  const std::vector<std::string> choices = Split(definition.choices, '|');
  return unless(definition.choices.empty() || std::ranges::count(choices, ToLower(value)) > 0,
                "one of " + Join(choices, ", "));
}

}  // namespace

std::optional<std::string> FindProperty(const Properties& properties, std::string_view key) {
  const auto found = properties.find(key);
  return found == properties.end() ? std::nullopt : std::optional(found->second);
}

bool IsTrue(const Properties& properties, std::string_view key) {
  return EqualsIgnoreCase(FindProperty(properties, key).value_or(""), "true");
}

void Settings::Set(const std::string& key, const std::string& value) {
  RefuseUnobeyedSetting(std::string(MainName(key)), value);
  if (const Definition* definition = FindDefinition(key)) {
    if (const auto wanted = Complaint(*definition, value)) {
      throw Error(ErrorCode::kInvalid, fmt::format("{} must be {}, not '{}'", key, *wanted, value));
    }
  } else if (key.starts_with("skep.")) {
    std::vector<std::string> known;
    known.reserve(kDefinitions.size());
    for (const Definition& other : kDefinitions) {
      known.emplace_back(other.key);
    }
    throw Error(ErrorCode::kInvalid, "there is no setting called " + key, SuggestName(key, known));
  }
  values_[std::string(MainName(key))] = value;
}

void Settings::Unset(std::string_view key) {
  values_.erase(std::string(MainName(key)));
}

std::optional<std::string> Settings::Find(std::string_view key) const {
  if (auto value = FindProperty(values_, MainName(key))) {
    return value;
  }
  const Definition* definition = FindDefinition(key);
  return definition != nullptr ? std::optional<std::string>(definition->default_value)
                               : std::nullopt;
}

Properties Settings::All() const {
  Properties all = values_;
  for (const Definition& definition : kDefinitions) {
    all.emplace(definition.key, definition.default_value);
  }
  return all;
}

std::string Settings::Text(std::string_view key) const {
  Check(FindDefinition(key) != nullptr, "a setting that it obeys is listed");
  return *Find(key);
}

bool Settings::Flag(std::string_view key) const {
  return EqualsIgnoreCase(Text(key), "true");
}

std::int64_t Settings::Number(std::string_view key) const {
  const std::string text = Text(key);
  const Kind kind = FindDefinition(key)->kind;
  return (kind == Kind::kSize                                  ? ParseSize(text)
          : kind == Kind::kSeconds || kind == Kind::kTimeLimit ? ParseSeconds(text)
                                                               : ParseInt64(text))
      .value();
}

bool Settings::StrictCheck(std::string_view key) const {
  const std::string mode = Find("hive.mapred.mode").value_or("");
  return mode.empty() ? Flag(key) : EqualsIgnoreCase(mode, "strict");
}

TimeZone Settings::Zone() const {
  const std::string name = Text("hive.local.time.zone");
  return EqualsIgnoreCase(name, "LOCAL") ? TimeZone::Local() : TimeZone::Find(name).value();
}

}  // namespace skep
