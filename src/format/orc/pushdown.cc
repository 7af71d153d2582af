#include "format/orc/pushdown.h"

#include <algorithm>
#include <cmath>
#include <optional>

#include "base/transformed.h"
#include "format/orc/types.h"
#include "types/datetime.h"
#include "types/utf8.h"

namespace skep::orc_format {
namespace {

using Op = Predicate::Op;
using orc::PredicateDataType;

// The library walks a list for every row group, and many keys pass any Bloom filter anyway.
constexpr std::size_t kLongestList = 256;
constexpr std::size_t kMostRanges = 32;
// More than the two calendars differ by in any year that a constant can have.
constexpr std::int64_t kCalendarSlackDays = 16;
// Statistics are in milliseconds, and the library misplaces those before 1970 by up to a second.
constexpr std::int64_t kUtcSlackSeconds = 2;
// Writers disagree on whether, and how, statistics are shifted from their zone.
constexpr std::int64_t kZoneSlackSeconds = 2 * kSecondsPerDay;

// The least and the greatest that statistics may show for a value.
struct Bounds {
  Value low;
  Value high;
};

// Whether reading the column gives just the values that are stored, NULLs included.
bool ReadsUnchanged(const ColumnPlan& column) {
  const Type& stored = column.stored;
  const Type& declared = column.type;
  if (stored.IsInteger() && declared.IsInteger()) {
    return stored.kind() <= declared.kind();
  }
  if (stored.kind() == TypeKind::kVarchar && declared.kind() == TypeKind::kString) {
    return true;
  }
  if (stored.kind() != declared.kind() || IsUnsizedDecimal(*column.source)) {
    return false;
  }
  if (stored.kind() == TypeKind::kDecimal) {
    return stored.scale() == declared.scale() && stored.precision() <= declared.precision();
  }
  return !stored.IsText() || stored.length() <= declared.length();
}

orc::Literal MakeLiteral(const Value& value, const Type& type) {
  switch (type.kind()) {
    case TypeKind::kBoolean:
      return {value.boolean()};
    case TypeKind::kFloat:
      return {double{static_cast<float>(value.real())}};
    case TypeKind::kDouble:
      return {value.real()};
    case TypeKind::kDate:
      return {PredicateDataType::DATE, value.int64()};
    case TypeKind::kDecimal:
      return {orc::Int128(static_cast<std::int64_t>(value.integer() >> 64),
                          static_cast<std::uint64_t>(value.integer())),
              type.precision(), type.scale()};
    case TypeKind::kTimestamp:
    case TypeKind::kTimestampLocalTz: {
      const SplitTimestamp split = SplitNanos(value.integer());
      return {split.seconds, split.nanos};
    }
    default:
      return type.IsText() ? orc::Literal(value.string().data(), value.string().size())
                           : orc::Literal(value.int64());
  }
}

class Translator {
 public:
  explicit Translator(const PushdownContext& context) : context_(context), tail_(context.tail) {}

  std::unique_ptr<orc::SearchArgument> Translate(const Predicate& predicate) {
    if (!CanSkip(predicate)) {
      return nullptr;
    }
    builder_->startAnd();
    Add(predicate);
    return builder_->end().build();
  }

 private:
  bool FromJava() const { return tail_.writer == orc::ORC_JAVA_WRITER; }
  bool FromCpp() const { return tail_.writer == orc::ORC_CPP_WRITER; }

  bool CanSkip(const Predicate& predicate) const {
    const auto can_skip = [this](const Predicate& child) { return CanSkip(child); };
    if (predicate.op == Op::kAnd) {
      return std::ranges::any_of(predicate.children, can_skip);
    }
    if (predicate.op == Op::kOr) {
      return !predicate.children.empty() && std::ranges::all_of(predicate.children, can_skip);
    }
    const ColumnPlan& column = context_.plan.column(predicate.column);
    if (column.source == nullptr) {
      return predicate.op != Op::kIsNull;
    }
    // The first writers merged statistics wrongly.
    if (tail_.writer_version == orc::WriterVersion_ORIGINAL || column.type.IsNested() ||
        !ReadsUnchanged(column)) {
      return false;
    }
    if (predicate.op == Op::kIsNull) {
      // A field's statistics leave out the rows in which its struct is NULL.
      return !(context_.row_may_be_null && context_.plan.IsInsideRow(predicate.column));
    }
    if (const std::optional<bool> may_hold = JudgeSmallFile(predicate, column)) {
      return !*may_hold;
    }
    return predicate.op == Op::kIsNotNull ||
           (!predicate.values.empty() &&
            std::ranges::all_of(predicate.values,
                                [&](const Value& value) { return CanCompare(value, column); }));
  }

  // Whether a test of integers may hold in a file of one row group. Nullopt leaves it to the
  // library, which takes longer to prepare a test than such a file takes to read. But only the
  // library consults Bloom filters.
  std::optional<bool> JudgeSmallFile(const Predicate& predicate, const ColumnPlan& column) const {
    constexpr std::size_t kFewKeys = 4;
    const bool is_list = predicate.op == Op::kIn;
    if (context_.reader.getNumberOfRows() > context_.reader.getRowIndexStride() ||
        tail_.stripes.size() > 1 || !column.stored.IsInteger() ||
        predicate.values.size() <= (is_list ? kFewKeys : 0) ||
        column.source->getColumnId() >= tail_.sizes.size()) {
      return std::nullopt;
    }
    const auto statistics = context_.reader.getColumnStatistics(
        static_cast<std::uint32_t>(column.source->getColumnId()));
    const auto* bounds = dynamic_cast<const orc::IntegerColumnStatistics*>(statistics.get());
    if (bounds == nullptr || !bounds->hasMinimum() || !bounds->hasMaximum()) {
      return std::nullopt;
    }
    const std::int64_t least = bounds->getMinimum();
    const std::int64_t greatest = bounds->getMaximum();
    return std::ranges::any_of(predicate.values, [&](const Value& value) {
      const Int128 key = value.integer();
      switch (predicate.op) {
        case Op::kIn:
          return least <= key && key <= greatest;
        case Op::kLess:
          return least < key;
        case Op::kLessOrEqual:
          return least <= key;
        case Op::kGreater:
          return greatest > key;
        default:
          return greatest >= key;
      }
    });
  }

  bool CanCompare(const Value& value, const ColumnPlan& column) const {
    switch (column.type.kind()) {
      case TypeKind::kFloat:
      case TypeKind::kDouble:
        // Minimum and maximum ignore NaN. The library notices one by the sum, which others omit.
        return !std::isnan(value.real()) && (FromJava() || FromCpp());
      case TypeKind::kDecimal:
        // Java's statistics of short decimals were wrong for a time.
        return FromCpp() || (FromJava() && tail_.writer_version >= orc::WriterVersion_ORC_517);
      case TypeKind::kString:
      case TypeKind::kVarchar:
      case TypeKind::kChar:
        return std::ranges::all_of(value.string(), [&](unsigned char byte) {
          // Java's statistics replace bytes that are not UTF-8, which keeps their order only
          // against ASCII. Control characters sort before a CHAR's padding.
          return (byte < 0x80 || FromCpp()) &&
                 (byte >= ' ' || column.type.kind() != TypeKind::kChar);
        });
      case TypeKind::kBinary:
        return false;
      default:
        return true;
    }
  }

  Bounds StoredBounds(const Value& value, const ColumnPlan& column) const {
    const auto around = [&](Int128 slack) {
      return Bounds{Value::Integer(value.integer() - slack),
                    Value::Integer(value.integer() + slack)};
    };
    switch (column.type.kind()) {
      case TypeKind::kChar: {
        // Other writers pad to so many characters or so many bytes, or not at all.
        std::string padded = value.string();
        padded.append(column.stored.length(), ' ');
        return {value, Value::String(std::move(padded))};
      }
      case TypeKind::kDate:
        return around(context_.hybrid && value.integer() < kFirstGregorianDay ? kCalendarSlackDays
                                                                              : 0);
      case TypeKind::kTimestamp:
      case TypeKind::kTimestampLocalTz: {
        std::int64_t slack = context_.utc ? kUtcSlackSeconds : kZoneSlackSeconds;
        if (context_.hybrid && value.integer() < Int128{kFirstGregorianDay} * kNanosPerDay) {
          slack += kCalendarSlackDays * kSecondsPerDay;
        }
        return around(Int128{slack} * kNanosPerSecond);
      }
      default:
        return {value, value};
    }
  }

  // What the value is in the column's Bloom filter, if that can be relied on.
  std::optional<Value> BloomKey(const Value& value, const ColumnPlan& column) const {
    const TypeKind kind = column.stored.kind();
    if (kind == TypeKind::kChar && tail_.written_by_skep) {
      std::string padded;
      AppendPadded(padded, value.string(), column.stored.length());
      return Value::String(std::move(padded));
    }
    const Bounds bounds = StoredBounds(value, column);
    // C++ writers hash the wrong bytes of a TINYINT unless they use tight vectors, writers spell
    // decimals differently, and the two zeros hash apart.
    const bool doubtful = (kind == TypeKind::kTinyInt && FromCpp() && !tail_.written_by_skep) ||
                          (kind == TypeKind::kDecimal && !tail_.written_by_skep) ||
                          (column.stored.IsFloating() && value.real() == 0);
    return doubtful || bounds.low != bounds.high ? std::nullopt : std::optional(value);
  }

  // Needs CanSkip(predicate).
  void Add(const Predicate& predicate) {
    if (predicate.op == Op::kAnd || predicate.op == Op::kOr) {
      predicate.op == Op::kAnd ? builder_->startAnd() : builder_->startOr();
      for (const Predicate& child : predicate.children) {
        if (CanSkip(child)) {
          Add(child);
        }
      }
      builder_->end();
      return;
    }
    const ColumnPlan& column = context_.plan.column(predicate.column);
    if (column.source == nullptr || JudgeSmallFile(predicate, column).has_value()) {
      builder_->literal(orc::TruthValue::NO);
    } else if (predicate.op == Op::kIsNull) {
      builder_->isNull(column.source->getColumnId(), PredicateDataType::LONG);
    } else if (predicate.op == Op::kIsNotNull) {
      builder_->startNot().isNull(column.source->getColumnId(), PredicateDataType::LONG).end();
    } else if (predicate.op == Op::kIn) {
      AddList(predicate.values, column);
    } else {
      AddComparison(predicate.op, StoredBounds(predicate.values.front(), column), column);
    }
  }

  void AddComparison(Op op, const Bounds& bounds, const ColumnPlan& column) {
    const std::uint64_t id = column.source->getColumnId();
    const bool greater = op == Op::kGreater || op == Op::kGreaterOrEqual;
    const orc::Literal literal = MakeLiteral(greater ? bounds.low : bounds.high, column.type);
    const bool strict = (op == Op::kLess || op == Op::kGreater) && bounds.low == bounds.high;
    if (greater) {
      builder_->startNot();
    }
    if (strict == greater) {
      builder_->lessThanEquals(id, literal.getType(), literal);
    } else {
      builder_->lessThan(id, literal.getType(), literal);
    }
    if (greater) {
      builder_->end();
    }
  }

  void AddList(const std::vector<Value>& values, const ColumnPlan& column) {
    std::vector<orc::Literal> keys;
    for (std::size_t i = 0; values.size() <= kLongestList && i < values.size(); ++i) {
      if (const std::optional<Value> key = BloomKey(values[i], column)) {
        keys.push_back(MakeLiteral(*key, column.type));
      }
    }
    if (keys.size() < values.size()) {
      AddRanges(values, column);
    } else if (keys.size() == 1) {
      builder_->equals(column.source->getColumnId(), keys.front().getType(), keys.front());
    } else {
      builder_->in(column.source->getColumnId(), keys.front().getType(), keys);
    }
  }

  // Covers the values with a few ranges, for which the library consults no Bloom filter.
  void AddRanges(const std::vector<Value>& values, const ColumnPlan& column) {
    const std::size_t step = (values.size() + kMostRanges - 1) / kMostRanges;
    auto sorted = Transformed(values, [](const Value& value) { return &value; });
    const auto less = [](const Value* left, const Value* right) { return *left < *right; };
    if (!std::ranges::is_sorted(sorted, less)) {
      std::ranges::sort(sorted, less);
    }
    builder_->startOr();
    for (std::size_t first = 0; first < sorted.size(); first += step) {
      const std::size_t last = std::min(first + step, sorted.size()) - 1;
      const orc::Literal low = MakeLiteral(StoredBounds(*sorted[first], column).low, column.type);
      const orc::Literal high = MakeLiteral(StoredBounds(*sorted[last], column).high, column.type);
      builder_->between(column.source->getColumnId(), low.getType(), low, high);
    }
    builder_->end();
  }

  const PushdownContext& context_;
  const Tail& tail_;
  std::unique_ptr<orc::SearchArgumentBuilder> builder_ = orc::SearchArgumentFactory::newBuilder();
};

}  // namespace

std::unique_ptr<orc::SearchArgument> MakeSearchArgument(const Predicate& predicate,
                                                        const PushdownContext& context) {
  return Translator(context).Translate(predicate);
}

}  // namespace skep::orc_format
