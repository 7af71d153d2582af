#include "format/iceberg/stored_forms.h"

#include <algorithm>
#include <numeric>

#include <fmt/format.h>

#include "base/strings.h"
#include "format/iceberg/single_values.h"
#include "format/losses.h"
#include "functions/cast.h"
#include "skep/error.h"
#include "types/datetime.h"
#include "types/utf8.h"
#include "types/value_text.h"

namespace skep::iceberg {
namespace {

bool HoldsTime(const Type& type) {
  return type.kind() == TypeKind::kTimestamp || type.kind() == TypeKind::kTimestampLocalTz;
}

Value Rewritten(const Value& value, const Type& type, const FieldId& ids, const ValueRule& rule) {
  if (std::optional<Value> decided = rule(value, type, ids)) {
    return *std::move(decided);
  }
  if (value.is_null() || !type.IsNested()) {
    return value;
  }
  std::vector<Value> items;
  for (const Value& item : value.items()) {
    const std::size_t member = type.physical() == Physical::kList ? 0 : items.size();
    items.push_back(Rewritten(item, type.children()[member].type, ids.members[member], rule));
  }
  return Value::List(std::move(items));
}

bool IsUtf8At(const ColumnView& column, std::size_t row) {
  // A short string lies in these words, after its size.
  const auto [head, tail] = column.Get<std::array<std::uint64_t, 2>>(row);
  const bool is_short_ascii = static_cast<std::uint32_t>(head) <= StringRef::kInlineSize &&
                              ((head | tail) & 0x8080'8080'8080'8080) == 0;
  return is_short_ascii || IsValidUtf8(column.Get<std::string_view>(row));
}

}  // namespace

void RewriteColumn(const ColumnView& column, std::size_t rows, const FieldId& ids,
                   const ValueRule& rule, ColumnWriter& out) {
  for (std::size_t row = 0; row < rows; ++row) {
    out.SetValue(row, Rewritten(column.GetValue(row), column.type, ids, rule));
  }
}

std::optional<Value> ShowTextForm(const Value& value, const Type& type, const FieldId& ids) {
  return !value.is_null() && !type.IsNested() && HoldsTextForms(ids)
             ? std::optional(Value::String(TextForm(value, ids.kind)))
             : std::nullopt;
}

RowConformer::RowConformer(const std::string& table, const Schema& schema, const Settings& settings,
                           Warnings& warnings)
    : table_(table),
      schema_(schema),
      is_lossy_(settings.Flag(kLossyWrites)),
      warnings_(warnings),
      every_row_(kBatchRows),
      buffers_(schema.columns.size()) {
  std::iota(every_row_.begin(), every_row_.end(), 0);
}

const Batch& RowConformer::Conform(const Batch& batch) {
  batch_ = batch;
  for (column_ = 0; column_ < schema_.columns.size(); ++column_) {
    ColumnView& column = batch_.columns[column_];
    const FieldId& ids = schema_.row.members[column_];
    const Type& type = schema_.columns[column_].type;
    const bool needs_mending = Inspect(column, std::span(every_row_).first(batch.rows), ids);
    if (!needs_mending && (column.type == type || (column.type.IsText() && type.IsText()))) {
      column.type = type;
      continue;
    }
    std::unique_ptr<ColumnBuffer>& buffer = buffers_[column_];
    buffer = buffer ? std::move(buffer) : std::make_unique<ColumnBuffer>(type, kBatchRows);
    buffer->Clear();
    if (needs_mending || HoldsTextForms(ids)) {
      RewriteColumn(column, batch.rows, ids, std::bind_front(&RowConformer::Mend, this), *buffer);
    } else {
      BindCast(column.type, type, {}).kernel({&column, 1}, batch.rows, *buffer);
    }
    column = buffer->View();
  }
  return batch_;
}

bool RowConformer::Inspect(const ColumnView& column, std::span<const std::uint32_t> rows,
                           const FieldId& ids) {
  std::vector<std::uint32_t> present;
  if (column.validity != nullptr) {
    std::ranges::copy_if(rows, std::back_inserter(present),
                         [&](std::uint32_t row) { return !column.IsNull(row); });
    if (ids.required && present.size() < rows.size()) {
      Refuse("a NULL where Iceberg requires a value");
    }
    rows = present;
  }
  if (column.type.IsNested()) {
    return InspectMembers(column, rows, ids);
  }
  const auto find = [&](const auto& is_fine) {
    const auto found = std::ranges::find_if_not(rows, is_fine);
    return found == rows.end() ? Value() : column.GetValue(*found);
  };
  Value odd;
  if (ids.kind == FieldId::Kind::kFixed) {
    odd = find([&](std::uint32_t row) {
      return std::ssize(column.Get<std::string_view>(row)) == ids.size;
    });
    if (!odd.is_null()) {
      Refuse(fmt::format("{} where it takes exactly {}", Counted(std::ssize(odd.string()), "byte"),
                         ids.size));
    }
  } else if (column.type.IsText()) {
    odd = find([&](std::uint32_t row) { return IsUtf8At(column, row); });
    if (!odd.is_null()) {
      NoteLoss("text that is not UTF-8", AsValidUtf8(odd.string()), "replaced");
    }
  } else if (HoldsTime(column.type)) {
    odd = find(
        [&](std::uint32_t row) { return SplitNanos(column.Get<Int128>(row)).nanos % 1000 == 0; });
    if (!odd.is_null()) {
      NoteLoss("nanoseconds", DisplayText(odd, column.type), "cut off");
    }
  }
  return !odd.is_null();
}

bool RowConformer::InspectMembers(const ColumnView& column, std::span<const std::uint32_t> rows,
                                  const FieldId& ids) {
  std::vector<std::uint32_t> elements;
  if (column.type.physical() == Physical::kList) {
    for (const std::uint32_t row : rows) {
      const auto [offset, length] = column.Get<ListEntry>(row);
      elements.resize(elements.size() + length);
      std::iota(elements.end() - static_cast<std::ptrdiff_t>(length), elements.end(), offset);
    }
    rows = elements;
  }
  bool needs_mending = false;
  for (std::size_t i = 0; i < column.children.size(); ++i) {
    needs_mending |= Inspect(column.children[i], rows, ids.members[i]);
  }
  return needs_mending;
}

void RowConformer::NoteLoss(std::string_view what, const std::string& sample,
                            std::string_view outcome) {
  constexpr std::size_t kLongestSample = 40;
  if (!is_lossy_) {
    Refuse(fmt::format("{}, as in {}", what, QuoteString(FirstCharacters(sample, kLongestSample))),
           fmt::format("To have what it cannot hold {}, SET {}=true.", outcome, kLossyWrites));
  }
  has_lost_values_ = true;
  warnings_.Add(fmt::format("Column {} of {} had {}. What Iceberg cannot hold was {}.",
                            schema_.columns[column_].name, table_, what, outcome));
}

std::optional<Value> RowConformer::Mend(const Value& value, const Type& type,
                                        const FieldId& ids) const {
  if (value.is_null() || type.IsNested()) {
    return std::nullopt;
  }
  if (HoldsTime(type)) {
    return Value::Integer(Int128{MicrosOf(value.integer())} * 1000);
  }
  if (!type.IsText()) {
    return value;
  }
  if (!HoldsTextForms(ids)) {
    return Value::String(AsValidUtf8(value.string()));
  }
  std::optional<Value> stored = FromTextForm(value.string(), ids.kind);
  if (!stored) {
    Refuse(fmt::format("{}, which is not a {}", QuoteString(value.string()),
                       ids.kind == FieldId::Kind::kTime ? "time of day" : "uuid"));
  }
  return stored;
}

void RowConformer::Refuse(std::string_view what, std::string hint) const {
  throw Error(ErrorCode::kInvalid,
              fmt::format("column {} of the Iceberg table {} cannot hold {}",
                          schema_.columns[column_].name, table_, what),
              std::move(hint));
}

}  // namespace skep::iceberg
