#include "plan/partition_spec.h"

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "base/strings.h"
#include "hiveql/print.h"
#include "layout/partition_name.h"
#include "plan/binder.h"

namespace skep::plan {
namespace {

std::string DefaultName(const Context& context) {
  return context.settings.Text("hive.exec.default.partition.name");
}

std::size_t ColumnIndex(const Table& table, const ast::PartitionValue& entry) {
  if (!table.IsPartitioned()) {
    throw Error(ErrorCode::kInvalid, table.name.ToString() + " is not partitioned",
                "Leave out the PARTITION clause.")
        .At(entry.position);
  }
  if (const auto index = FindField(table.partition_columns, entry.column)) {
    return *index;
  }
  throw Error(
      ErrorCode::kColumnNotFound,
      fmt::format("'{}' is not a partition column of {}", entry.column, table.name.ToString()),
      fmt::format("It is partitioned by {}.",
                  skep::Join(FieldNames(table.partition_columns), ", ")))
      .At(entry.position);
}

// Hive's cast takes any other text for true, so that a slip would name another partition.
bool IsTruthWord(const std::string& text) {
  constexpr std::array kWords = {"yes", "no", "on", "off", "1", "0"};
  return std::ranges::count(kWords, ToLower(text)) > 0;
}

// For a value that has a spelling.
std::string ConstantAsText(const Context& context, const ast::PartitionValue& entry) {
  Analyzer analyzer(context);
  const ExprPtr given = BindConstant(analyzer, *entry.value, "a partition value");
  return given->type.IsText()
             ? entry.text.value()
             : Coerce(given, TypeKind::kString, context.functions)->constant()->string();
}

// Whether the spelling is that of a partition's value, and a cast would not keep it. Other programs
// make directories such as "p=null" under an INT column, or "p=", which have no other name. And
// p=01 is '1' in a text column, unless there is a '01' for it to mean.
bool NamesOddPartition(const Context& context, const Table& table, std::size_t index,
                       const ast::PartitionValue& entry) {
  const Type& type = table.partition_columns[index].type;
  if (!entry.text || entry.text == DefaultName(context) || table.id == TableId{} ||
      !(entry.text->empty() || PartitionValue(*entry.text, type).is_null() ||
        (type.IsText() && ConstantAsText(context, entry) != entry.text))) {
    return false;
  }
  if ((!type.IsText() || entry.text->empty()) && entry.comparison != "=" &&
      entry.comparison != "<>") {
    return false;
  }
  return std::ranges::any_of(context.catalog.ListPartitions(table), [&](const Partition& one) {
    return PartitionTexts(one.name)[index] == *entry.text;
  });
}

std::string ValueText(const Context& context, const ast::PartitionValue& entry, const Type& type) {
  std::string default_name = DefaultName(context);
  if (entry.text == default_name) {
    return default_name;
  }
  if (entry.text && entry.text->empty()) {
    throw Error(ErrorCode::kInvalid,
                fmt::format("the value of partition column '{}' is empty", entry.column),
                "If a variable should have given it, check that the variable is set.");
  }
  if (entry.text && !context.settings.Flag("hive.typecheck.on.insert")) {
    return *entry.text;
  }
  Analyzer analyzer(context);
  const ExprPtr given = BindConstant(analyzer, *entry.value, "a partition value");
  // Text is read as a directory name would be.
  const bool as_text = entry.text && (type.IsText() || given->type.IsText()) &&
                       !(type == TypeKind::kBoolean && IsTruthWord(*entry.text));
  const std::string text = as_text ? ConstantAsText(context, entry) : "";
  const Value value =
      as_text ? PartitionValue(text, type) : *Coerce(given, type, context.functions)->constant();
  if (value.is_null() && !given->constant()->is_null()) {
    throw Error(ErrorCode::kArgumentType,
                fmt::format("{} is not a value of partition column '{}', which is {}",
                            ToSql(*entry.value), entry.column, type.ToString()));
  }
  if (as_text && type.IsText() &&
      text.find_first_not_of(' ', value.string().size()) != std::string::npos) {
    throw Error(ErrorCode::kArgumentType,
                fmt::format("{} is too long for partition column '{}', which is {}",
                            ToSql(*entry.value), entry.column, type.ToString()));
  }
  // Hive would cut 1.5 to 1, or wrap 259 to 3, and so drop or overwrite another partition.
  if (!as_text && type.IsInteger() && given->type.IsNumeric() &&
      *CallFunction("<=>", {given, MakeConstant(value, type)}, context.functions)->constant() !=
          Value::Boolean(true)) {
    throw Error(ErrorCode::kArgumentType,
                fmt::format("{} does not fit partition column '{}', which is {}",
                            ToSql(*entry.value), entry.column, type.ToString()));
  }
  return PartitionText(value, type, default_name);
}

std::vector<std::string> LeadingValues(const std::vector<std::optional<std::string>>& values) {
  std::vector<std::string> leading;
  for (std::size_t i = 0; i < values.size() && values[i]; ++i) {
    leading.push_back(*values[i]);
  }
  return leading;
}

// `function` is "like" or "rlike".
bool Matches(const Context& context, std::string_view function, const std::string& text,
             const std::string& pattern) {
  const ExprPtr result =
      CallFunction(function, {StringConstant(text), StringConstant(pattern)}, context.functions);
  return result->constant()->boolean();
}

struct Comparison {
  std::size_t column;
  std::string operation;
  std::string text;
  Value value;
};

bool Meets(const Context& context, const Comparison& comparison, const std::string& text,
           const Type& type) {
  const std::string& operation = comparison.operation;
  if (operation == "like") {
    return Matches(context, "like", text, comparison.text);
  }
  // The default partition and those like it are NULL: no range holds one, and it equals only
  // itself.
  const Value value = PartitionValue(text, type);
  const std::string default_name = DefaultName(context);
  if (comparison.text == default_name || comparison.value.is_null()) {
    return (text == comparison.text) == (operation == "=");
  }
  if (value.is_null() || text == default_name) {
    return false;
  }
  const int order = value.Compare(comparison.value);
  return operation.find(order < 0 ? '<' : order > 0 ? '>' : '=') != std::string::npos;
}

}  // namespace

std::vector<std::optional<std::string>> ResolveSpec(const Context& context, const Table& table,
                                                    const ast::PartitionSpec& spec) {
  std::vector<std::optional<std::string>> values(table.partition_columns.size());
  std::set<std::size_t> seen;
  for (const ast::PartitionValue& entry : spec) {
    At(entry.position, [&] {
      const std::size_t index = ColumnIndex(table, entry);
      if (!seen.insert(index).second) {
        throw Error(ErrorCode::kDuplicateColumn,
                    fmt::format("partition column '{}' is given twice", entry.column));
      }
      if (entry.value) {
        values[index] = NamesOddPartition(context, table, index, entry)
                            ? *entry.text
                            : ValueText(context, entry, table.partition_columns[index].type);
      }
    });
  }
  return values;
}

bool IsFullSpec(const Table& table, const ast::PartitionSpec& spec) {
  return spec.size() == table.partition_columns.size() &&
         std::ranges::all_of(
             spec, [](const ast::PartitionValue& entry) { return entry.value != nullptr; });
}

std::string FullPartitionName(const Context& context, const Table& table,
                              const ast::PartitionSpec& spec) {
  const std::vector<std::string> values = LeadingValues(ResolveSpec(context, table, spec));
  if (values.size() < table.partition_columns.size()) {
    throw Error(ErrorCode::kPartitionRequired,
                fmt::format("{} is partitioned, and this needs a value for '{}'",
                            table.name.ToString(), table.partition_columns[values.size()].name),
                fmt::format("Write PARTITION ({}=...).",
                            skep::Join(FieldNames(table.partition_columns), "=..., ")))
        .At(spec.empty() ? Position() : spec[0].position);
  }
  return FormatPartitionName(table.partition_columns, values);
}

Partition GetPartition(const Context& context, const Table& table, const ast::PartitionSpec& spec) {
  const std::string name = FullPartitionName(context, table, spec);
  if (auto partition = context.catalog.FindPartition(table, name)) {
    return std::move(*partition);
  }
  throw Error(ErrorCode::kPartitionNotFound,
              fmt::format("{} has no partition {}", table.name.ToString(), name),
              "SHOW PARTITIONS lists those that it has.")
      .At(spec.empty() ? Position() : spec[0].position);
}

std::string SpecPrefix(const Context& context, const Table& table, const ast::PartitionSpec& spec) {
  std::vector<std::optional<std::string>> values(table.partition_columns.size());
  for (const ast::PartitionValue& entry : spec) {
    if (const std::size_t index = ColumnIndex(table, entry); entry.comparison == "=") {
      values[index] = ResolveSpec(context, table, {entry})[index];
    }
  }
  return FormatPartitionName(table.partition_columns, LeadingValues(values));
}

std::function<bool(const std::string&)> SpecMatcher(const Context& context, const Table& table,
                                                    const ast::PartitionSpec& spec) {
  std::vector<Comparison> comparisons;
  for (const ast::PartitionValue& entry : spec) {
    const std::size_t index = ColumnIndex(table, entry);
    if (!entry.value) {
      continue;
    }
    const std::string text = entry.comparison == "like"
                                 ? entry.text.value_or("")
                                 : *ResolveSpec(context, table, {entry})[index];
    if (text == DefaultName(context) && entry.comparison != "=" && entry.comparison != "<>") {
      throw Error(ErrorCode::kInvalid, "the default partition can be compared only with = or <>")
          .At(entry.position);
    }
    comparisons.push_back(
        {index, entry.comparison, text, PartitionValue(text, table.partition_columns[index].type)});
  }
  return [&context, &table, comparisons = std::move(comparisons)](const std::string& name) {
    const std::vector<std::string> texts = PartitionTexts(name);
    return std::ranges::all_of(comparisons, [&](const Comparison& comparison) {
      return Meets(context, comparison, texts[comparison.column],
                   table.partition_columns[comparison.column].type);
    });
  };
}

std::vector<Partition> MatchPartitions(const Context& context, const Table& table,
                                       const ast::PartitionSpec& spec) {
  const auto matches = SpecMatcher(context, table, spec);
  std::vector<Partition> partitions =
      context.catalog.PartitionsUnder(table, SpecPrefix(context, table, spec));
  std::erase_if(partitions, [&](const Partition& partition) { return !matches(partition.name); });
  return partitions;
}

std::string DescribeSpec(const ast::PartitionSpec& spec) {
  std::vector<std::string> parts;
  for (const ast::PartitionValue& entry : spec) {
    parts.push_back(
        entry.value ? fmt::format("{} {} {}", entry.column, entry.comparison, ToSql(*entry.value))
                    : entry.column);
  }
  return skep::Join(parts, ", ");
}

void CheckNewPartitionName(const Context& context, const std::string& name) {
  CheckPartitionNameLength(name);
  constexpr std::string_view kWhitelist = "hive.metastore.partition.name.whitelist.pattern";
  const std::string pattern = context.settings.Find(kWhitelist).value_or("");
  for (const std::string& text : PartitionTexts(name)) {
    if (text == DefaultName(context)) {
      throw Error(ErrorCode::kInvalid, fmt::format("the partition value {} is reserved", text),
                  "Rows get there by a dynamic insert of NULL.");
    }
    if (!pattern.empty() && !Matches(context, "rlike", text, "^(?:" + pattern + ")$")) {
      throw Error(ErrorCode::kInvalid,
                  fmt::format("the partition value '{}' does not match {}", text, kWhitelist));
    }
  }
}

}  // namespace skep::plan
