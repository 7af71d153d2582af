#include "format/iceberg/metadata.h"

#include <algorithm>
#include <ranges>

#include <fmt/format.h>

#include "base/strings.h"
#include "skep/error.h"

namespace skep::iceberg {
namespace {

template <class Item>
const Item& ItemById(const std::vector<Item>& items, int id, std::string_view noun,
                     const std::string& location) {
  const auto found = std::ranges::find(items, id, &Item::id);
  if (found == items.end()) {
    throw Error(
        ErrorCode::kCorruptFile,
        fmt::format("the metadata of the Iceberg table in {} lacks its {} {}", location, noun, id));
  }
  return *found;
}

}  // namespace

std::optional<std::int64_t> Snapshot::Count(std::string_view key) const {
  return ParseInt64(FindProperty(summary, key).value_or(""));
}

const Schema& Metadata::SchemaById(int id) const {
  return ItemById(schemas, id, "schema", location);
}

const PartitionSpec& Metadata::SpecById(int id) const {
  return ItemById(specs, id, "partition spec", location);
}

const Snapshot* Metadata::FindSnapshot(std::optional<SnapshotId> id) const {
  const auto found = id ? snapshots.find(*id) : snapshots.end();
  return found != snapshots.end() ? &found->second : nullptr;
}

const Snapshot* Metadata::Head(const std::string& reference) const {
  const auto found = references.find(reference);
  return found != references.end() ? FindSnapshot(found->second.snapshot) : nullptr;
}

std::vector<const Snapshot*> Metadata::Ancestry(const Snapshot* snapshot) const {
  std::vector<const Snapshot*> line;
  for (; snapshot != nullptr && line.size() < snapshots.size();
       snapshot = FindSnapshot(snapshot->parent)) {
    line.push_back(snapshot);
  }
  return line;
}

std::optional<FieldPlace> Metadata::FindInAnySchema(int id) const {
  std::optional<FieldPlace> place = FindById(schema(), id);
  for (const Schema& older : std::views::reverse(schemas)) {
    place = place ? place : FindById(older, id);
  }
  return place;
}

void Metadata::BindSpecs() {
  for (PartitionSpec& one : specs) {
    for (PartitionField& field : one.fields) {
      const std::optional<FieldPlace> source = FindInAnySchema(field.source_id);
      field.source_type = source ? source->type : Type();
      const bool is_known = AppliesTo(field.transform, field.source_type);
      field.type = is_known ? ResultType(field.transform, field.source_type) : Type();
      if (is_known && field.transform.kind != Transform::Kind::kBucket) {
        field.form = {.kind = source->ids->kind, .size = source->ids->size};
      }
    }
  }
}

std::int64_t Metadata::Number(std::string_view property, std::int64_t otherwise) const {
  const std::optional<std::string> text = FindProperty(properties, property);
  const std::optional<std::int64_t> number = text ? ParseInt64(Trim(*text)) : otherwise;
  if (!number || *number < 0) {
    throw Error(ErrorCode::kInvalid,
                fmt::format("{} must be a whole number, not {}", property, QuoteString(*text)));
  }
  return *number;
}

}  // namespace skep::iceberg
