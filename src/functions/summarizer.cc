#include "functions/summarizer.h"

#include <cmath>

#include "functions/ordered_bytes.h"
#include "types/packed_value.h"

namespace skep {
namespace {

template <class Real>
Real LoadReal(std::string_view value) {
  Real real;
  std::memcpy(&real, value.data(), sizeof real);
  return real;
}

}  // namespace

ValueForm::ValueForm(Type type, bool keeps_nulls)
    : type_(std::move(type)),
      keeps_nulls_(keeps_nulls),
      is_text_(!keeps_nulls && type_.physical() == Physical::kString),
      holds_reals_(type_.Holds(TypeKind::kFloat) || type_.Holds(TypeKind::kDouble)),
      width_(keeps_nulls || is_text_ || type_.IsNested() ? 0 : WidthOf(type_.physical())) {}

std::string_view ValueForm::PackParts(const ColumnView& column, std::size_t row,
                                      std::string& scratch) {
  scratch.clear();
  AppendPacked(scratch, column, row);
  return scratch;
}

void ValueForm::Unpack(std::string_view value, ColumnWriter& out, std::size_t row) const {
  if (width_ > 0) {
    CopyText(reinterpret_cast<char*>(out.data()) + row * width_, value);
  } else if (is_text_) {
    out.Set(row, value);
  } else {
    const char* cursor = value.data();
    TakePacked(cursor, out, row, UnpackedText::kCopied);
  }
}

Value ValueForm::ToValue(std::string_view value) const {
  if (width_ > 0) {
    return ColumnView{.type = type_, .data = reinterpret_cast<const std::byte*>(value.data())}
        .GetValue(0);
  }
  ColumnBuffer column(type_, 1);
  Unpack(value, column, 0);
  return column.View().GetValue(0);
}

std::string_view ValueForm::KeyOfReals(std::string_view value, std::string& scratch) const {
  scratch.clear();
  if (width_ == 0) {
    AppendOrderedBytes(scratch, ToValue(value), type_, /*nulls_last=*/false);
    return scratch;
  }
  const double real = width_ == sizeof(float) ? LoadReal<float>(value) : LoadReal<double>(value);
  if (std::isnan(real)) {
    return "NaN";
  }
  return real == 0 ? "0" : value;
}

void ValueForm::AppendTo(std::string& run, std::string_view value) const {
  if (width_ == 0) {
    const auto size = static_cast<Size>(value.size());
    run.append(reinterpret_cast<const char*>(&size), sizeof size);
  }
  run += value;
}

void Summarizer::Summarize(const GroupValues& values, ColumnWriter& out, std::size_t row) {
  Clear();
  values.ForEachRun([&](std::string_view run) {
    while (!run.empty()) {
      Add(form_.TakeFirst(run));
    }
  });
  Write(out, row);
}

void ValueSummarizer::Clear() {
  result_.reset();
  Restart();
}

void ValueSummarizer::Add(std::string_view value) {
  result_.reset();
  Take(form().ToValue(value));
}

void ValueSummarizer::Write(ColumnWriter& out, std::size_t row) {
  if (!result_) {
    result_ = Result();
  }
  out.SetValue(row, *result_);
}

AggregatePart SummaryPart(Summary summary, Type result, std::vector<std::size_t> arguments) {
  return {.arguments = std::move(arguments),
          .result = std::move(result),
          .summary = std::make_shared<const Summary>(std::move(summary))};
}

}  // namespace skep
