#include "format/avro/row_decoder.h"

#include <utility>

#include <fmt/format.h>

#include "format/losses.h"
#include "types/datetime.h"
#include "types/decimal.h"
#include "types/utf8.h"

namespace skep::avro {
namespace {

using Action = Step::Action;

void Bind(Step& step, ColumnWriter& out) {
  step.out = &out;
  for (Step& member : step.members) {
    if (step.conversion) {
      Bind(member, step.conversion->values);
    } else if (!member.skips()) {
      Bind(member, member.column == Step::kParentsColumn ? out : out.child(member.column));
    }
  }
}

void BindRow(Step& row, std::span<ColumnWriter* const> columns) {
  for (Step& member : row.members) {
    if (row.action == Action::kBranch) {
      BindRow(member, columns);
    } else if (!member.skips()) {
      Bind(member, *columns[member.column]);
    }
  }
}

void ConvertWaiting(Step& step) {
  Conversion& conversion = *step.conversion;
  const ColumnView stored = conversion.values.View();
  ColumnBuffer converted(step.out->type(), conversion.rows.size());
  conversion.kernel({&stored, 1}, conversion.rows.size(), converted);
  const ColumnView values = converted.View();
  for (std::size_t i = 0; i < conversion.rows.size(); ++i) {
    step.out->SetFrom(conversion.rows[i], values, i);
  }
  conversion.rows.clear();
  conversion.values.Clear();
}

void ConvertAllWaiting(Step& step) {
  if (step.conversion && !step.conversion->rows.empty()) {
    ConvertWaiting(step);
  }
  std::ranges::for_each(step.members, ConvertAllWaiting);
}

[[gnu::always_inline]] inline std::int32_t ReadInt(Decoder& in) {
  const std::int64_t value = in.Long();
  if (!std::in_range<std::int32_t>(value)) {
    Decoder::Fail("an int has more than 32 bits");
  }
  return static_cast<std::int32_t>(value);
}

const std::string& ReadSymbol(Decoder& in, const Schema& type) {
  const auto index = static_cast<std::uint64_t>(in.Long());
  if (index >= type.symbols.size()) {
    Decoder::Fail("an enum has no such symbol");
  }
  return type.symbols[index];
}

void ChooseTag(ColumnWriter& out, std::size_t row, std::size_t chosen) {
  out.child(0).Set(row, static_cast<std::int8_t>(chosen - 1));
  for (std::size_t other = 1; other < out.type().children().size(); ++other) {
    if (other != chosen) {
      out.child(other).SetNull(row);
    }
  }
}

}  // namespace

// Inlined into the loop over a record's fields, so it has only the cases that need no call.
[[gnu::always_inline]] inline void RowDecoder::Run(Step& step, Decoder& in, std::size_t row) {
  if (step.null_branch >= 0 && std::cmp_equal(in.Branch(2), step.null_branch)) {
    if (step.out != nullptr) {
      step.out->SetNull(row);
    }
    return;
  }
  switch (step.action) {
    case Action::kSkip:
      return in.Skip(*step.type);
    case Action::kSkipNumber:
      return void(in.Long());
    case Action::kSkipBytes:
      return void(in.Bytes());
    case Action::kBoolean:
      return step.out->Set(row, in.Boolean());
    case Action::kInt:
      return step.out->Set(row, ReadInt(in));
    case Action::kLong:
      return step.out->Set(row, in.Long());
    case Action::kFloat:
      return step.out->Set(row, in.Real<float>());
    case Action::kDouble:
      return step.out->Set(row, in.Real<double>());
    case Action::kBytes:
      return step.out->Set(row, in.Bytes());
    case Action::kDecimal:
      return ReadDecimal(step, in, row);
    case Action::kTimestamp:
      return ReadTimestamp(step, in, row);
    case Action::kRecord:
      return RunMembers(step, in, row);
    case Action::kList:
      return ReadList(step, in, row);
    default:
      return RunRare(step, in, row);
  }
}

void RowDecoder::RunMembers(Step& step, Decoder& in, std::size_t row) {
  for (Step& member : step.members) {
    Run(member, in, row);
  }
}

void RowDecoder::RunRare(Step& step, Decoder& in, std::size_t row) {
  switch (step.action) {
    case Action::kNull:
      in.Skip(*step.type);
      return step.out->SetNull(row);
    case Action::kFixed:
      return step.out->Set(row, in.Fixed(step.type->size));
    case Action::kFittedText:
      return step.out->Set(row, FitText(in.Bytes(), step.out->type()));
    case Action::kEnum:
      return step.out->Set(row, ReadSymbol(in, *step.type));
    case Action::kHybridDate:
      return step.out->Set(row, HybridToProleptic(ReadInt(in)));
    case Action::kConvert:
      RunMembers(step, in, step.conversion->rows.size());
      step.conversion->rows.push_back(row);
      if (step.conversion->rows.size() == kBatchRows) {
        ConvertWaiting(step);
      }
      return;
    case Action::kBranch:
      return Run(step.members[in.Branch(step.members.size())], in, row);
    case Action::kAlternative:
      ChooseTag(*step.out, row, step.members[0].column);
      return RunMembers(step, in, row);
    case Action::kDefault: {
      Decoder constant(step.text);
      return RunMembers(step, constant, row);
    }
    default:
      ThrowMismatch(step.text);
  }
}

// Items come in runs. Nothing else adds to their column meanwhile, so the runs lie end to end.
void RowDecoder::ReadList(Step& step, Decoder& in, std::size_t row) {
  std::size_t count = in.ItemCount();
  const std::size_t first = step.out->SetList(row, count);
  std::size_t next = first;
  while (count > 0) {
    for (const std::size_t end = next + count; next < end; ++next) {
      Run(step.members[0], in, next);
    }
    count = in.ItemCount();
    if (count > 0) {
      step.out->SetList(row, count);
    }
  }
  step.out->Set(row, ListEntry{first, next - first});
}

void RowDecoder::ReadDecimal(Step& step, Decoder& in, std::size_t row) {
  const Schema& type = *step.type;
  const std::optional<Int128> value =
      DecimalFromBytes(type.kind == Schema::Kind::kFixed ? in.Fixed(type.size) : in.Bytes());
  if (value && *value < step.bound && *value > -step.bound) {
    return step.out->SetInteger(row, *value);
  }
  std::string sample;
  Type remedy = TypeKind::kBinary;
  if (const Int128 most = PowerOfTen(Type::kMaxPrecision);
      value && *value < most && *value > -most) {
    AppendDecimal(sample, *value, type.scale);
    remedy = Type::Decimal(Type::kMaxPrecision, type.scale);
  } else {
    sample = "more than 38 digits";
  }
  Lose(step, row, sample, remedy);
}

void RowDecoder::ReadTimestamp(Step& step, Decoder& in, std::size_t row) {
  const std::int64_t count = in.Long();
  const Int128 stored = count * step.bound;
  if (step.clock->IsVerbatim(stored)) {
    return step.out->Set(row, stored);
  }
  if (const std::optional<Int128> time = step.clock->Read(stored)) {
    return step.out->Set(row, *time);
  }
  Lose(step, row, std::to_string(count), TypeKind::kBigInt);
}

void RowDecoder::Lose(Step& step, std::size_t row, const std::string& sample, const Type& remedy) {
  step.out->SetNull(row);
  if (std::exchange(step.has_lost, true)) {
    return;
  }
  // HiddenValues cannot find these, since the file's own Hive type does not hold them either.
  if (ReadsLosslessly(schema_)) {
    throw HiddenValuesError(
        schema_,
        fmt::format("{} has {} in {}, which {} cannot hold", *step.site.path, sample,
                    step.site.column->name, step.out->type().ToString()),
        "It can be read as " + remedy.ToString() + ".");
  }
  step.site.Note({Loss::Kind::kNull, sample, step.out->type(), remedy});
}

void RowDecoder::StartBatch(std::span<ColumnWriter* const> columns) {
  BindRow(plan_, columns);
}

void RowDecoder::Read(Decoder& in, std::size_t row) {
  Run(plan_, in, row);
}

void RowDecoder::FinishBatch() {
  ConvertAllWaiting(plan_);
}

}  // namespace skep::avro
