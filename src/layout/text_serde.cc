#include "layout/text_serde.h"

#include <algorithm>
#include <array>

namespace skep {
namespace {

struct SerdeClass {
  TextSerde serde;
  std::string_view java_class;
};

constexpr auto kSerdeClasses = std::to_array<SerdeClass>({
    {TextSerde::kDelimited, "org.apache.hadoop.hive.serde2.lazy.LazySimpleSerDe"},
    {TextSerde::kMultiDelimit, "org.apache.hadoop.hive.contrib.serde2.MultiDelimitSerDe"},
    {TextSerde::kMultiDelimit, "org.apache.hadoop.hive.serde2.MultiDelimitSerDe"},
    {TextSerde::kCsv, "org.apache.hadoop.hive.serde2.OpenCSVSerde"},
    {TextSerde::kCsv, "com.bizo.hive.serde.csv.CSVSerde"},
    {TextSerde::kJson, "org.apache.hive.hcatalog.data.JsonSerDe"},
    {TextSerde::kJson, "org.apache.hadoop.hive.serde2.JsonSerDe"},
    {TextSerde::kJson, "org.apache.hcatalog.data.JsonSerDe"},
    {TextSerde::kJson, "com.amazon.emr.hive.serde.CloudTrailSerde"},
    {TextSerde::kOpenXJson, "org.openx.data.jsonserde.JsonSerDe"},
    {TextSerde::kRegex, "org.apache.hadoop.hive.serde2.RegexSerDe"},
    {TextSerde::kContribRegex, "org.apache.hadoop.hive.contrib.serde2.RegexSerDe"},
});

}  // namespace

std::optional<TextSerde> FindTextSerde(std::string_view java_class) {
  const auto* found = std::ranges::find(kSerdeClasses, java_class, &SerdeClass::java_class);
  return found == kSerdeClasses.end() ? std::nullopt : std::optional(found->serde);
}

std::string_view JavaClassOf(TextSerde serde) {
  return std::ranges::find(kSerdeClasses, serde, &SerdeClass::serde)->java_class;
}

}  // namespace skep
