#include "layout/projected_columns.h"

#include <algorithm>
#include <array>
#include <set>

#include <fmt/format.h>

#include "base/strings.h"
#include "functions/calendar.h"
#include "functions/date_reader.h"
#include "layout/partition_name.h"
#include "skep/error.h"
#include "types/datetime.h"

namespace skep {
namespace {

// The properties of one column.
class ColumnRules {
 public:
  ColumnRules(const Table& table, const Field& column) : table_(table), column_(column) {}

  const Type& type() const { return column_.type; }

  // Scripts keep the column's own case in the key.
  std::optional<std::string> Find(std::string_view name) const {
    const std::string wanted = KeyOf(name);
    const auto found = std::ranges::find_if(
        table_.properties, [&](const auto& pair) { return EqualsIgnoreCase(pair.first, wanted); });
    return found != table_.properties.end() ? std::optional(found->second) : std::nullopt;
  }

  std::string Require(std::string_view name) const {
    std::optional<std::string> value = Find(name);
    return value ? *std::move(value) : throw Complaint(name, "is missing");
  }

  std::int64_t Count(std::string_view name, std::int64_t fallback, std::int64_t most) const {
    const std::optional<std::string> text = Find(name);
    const std::int64_t count = text ? ParseInt64(Trim(*text)).value_or(-1) : fallback;
    if (count < fallback || count > most) {
      throw Complaint(name, fmt::format("must be a number from {} to {}", fallback, most));
    }
    return count;
  }

  std::array<std::string, 2> Range() const {
    const std::vector<std::string> ends = Split(Require("range"), ',');
    if (ends.size() != 2) {
      throw Complaint("range", "must be two values, with a comma between");
    }
    return {std::string(Trim(ends[0])), std::string(Trim(ends[1]))};
  }

  Error Complaint(std::string_view name, std::string_view problem) const {
    return {ErrorCode::kInvalid,
            fmt::format("the property {} of {} {}", KeyOf(name), table_.name.ToString(), problem),
            "Mend it with ALTER TABLE ... SET TBLPROPERTIES."};
  }

 private:
  std::string KeyOf(std::string_view name) const {
    return fmt::format("projection.{}.{}", column_.name, name);
  }

  const Table& table_;
  const Field& column_;
};

class InjectedColumn final : public ProjectedColumn {
 public:
  explicit InjectedColumn(const ColumnRules& rules) : ProjectedColumn(rules.type()) {
    if (!type_.IsText() && !type_.IsInteger() && type_ != TypeKind::kDate) {
      throw rules.Complaint("type", "needs a column of text, integers or dates");
    }
  }

  std::optional<std::int64_t> count() const override { return std::nullopt; }
  std::string TextAt(std::int64_t /*index*/) const override { return {}; }
};

class EnumColumn final : public ProjectedColumn {
 public:
  explicit EnumColumn(const ColumnRules& rules) : ProjectedColumn(rules.type()) {
    std::set<std::string> seen;
    const auto add = [&](std::string_view text) {
      if (!text.empty() && seen.emplace(text).second) {
        texts_.emplace_back(text);
      }
    };
    // Athena keeps the blanks around a value, though they are seldom meant.
    for (const std::string& text : Split(rules.Require("values"), ',')) {
      add(Trim(text));
      add(type_.IsText() ? text : "");
    }
  }

  std::optional<std::int64_t> count() const override { return std::ssize(texts_); }
  std::string TextAt(std::int64_t index) const override { return texts_[index]; }

 private:
  std::vector<std::string> texts_;
};

class IntegerColumn final : public ProjectedColumn {
 public:
  explicit IntegerColumn(const ColumnRules& rules)
      : ProjectedColumn(rules.type()),
        step_(rules.Count("interval", 1, INT64_MAX)),
        digits_(rules.Count("digits", 0, 64)) {
    const auto [first, last] = rules.Range();
    const std::optional<std::int64_t> least = ParseInt64(first);
    const std::optional<std::int64_t> most = ParseInt64(last);
    if (!least || !most || *least > *most || (Int128{*most} - *least) / step_ >= INT64_MAX) {
      throw rules.Complaint("range", "must be two integers, with the smaller first");
    }
    if (PartitionValue(first, type_).is_null() || PartitionValue(last, type_).is_null()) {
      throw rules.Complaint("range", "goes beyond the column's type");
    }
    first_ = *least;
    count_ = static_cast<std::int64_t>((Int128{*most} - *least) / step_) + 1;
  }

  std::optional<std::int64_t> count() const override { return count_; }
  std::string TextAt(std::int64_t index) const override {
    return fmt::format("{:0{}}", first_ + Int128{index} * step_,
                       std::max<std::int64_t>(digits_, 1));
  }
  bool is_ordered() const override {
    return type_.IsNumeric() || (first_ >= 0 && TextAt(0).size() == TextAt(count_ - 1).size());
  }
  bool can_guess() const override { return true; }
  std::optional<std::int64_t> GuessIndex(const std::string& text) const override {
    const std::optional<std::int64_t> number = ParseInt64(text);
    const Int128 index = number ? (Int128{*number} - first_) / step_ : -1;
    return index >= 0 && index < count_ ? std::optional(static_cast<std::int64_t>(index))
                                        : std::nullopt;
  }

 private:
  std::int64_t first_ = 0;
  std::int64_t count_ = 0;
  const std::int64_t step_;
  const std::int64_t digits_;
};

struct TimeUnit {
  std::string_view name;
  std::int64_t seconds;
  std::int32_t months;
};

constexpr auto kTimeUnits = std::to_array<TimeUnit>({{"year", 0, 12},
                                                     {"month", 0, 1},
                                                     {"week", 7 * kSecondsPerDay, 0},
                                                     {"day", kSecondsPerDay, 0},
                                                     {"hour", 3600, 0},
                                                     {"minute", 60, 0},
                                                     {"second", 1, 0}});

const TimeUnit* FindTimeUnit(std::string_view given) {
  std::string name = ToLower(Trim(given));
  name.resize(name.size() - (name.ends_with('s') ? 1 : 0));
  const auto* found = std::ranges::find(kTimeUnits, name, &TimeUnit::name);
  return found != kTimeUnits.end() ? found : nullptr;
}

std::int64_t Advance(std::int64_t time, std::int64_t count, const TimeUnit& unit) {
  const std::int64_t day = FloorDiv(time, kSecondsPerDay);
  const auto months = static_cast<std::int32_t>(count * unit.months);
  const std::int64_t days =
      months == 0 ? 0 : AddMonths(static_cast<std::int32_t>(day), months) - day;
  return time + days * kSecondsPerDay + count * unit.seconds;
}

// Times are in seconds, and in UTC.
class DateColumn final : public ProjectedColumn {
 public:
  DateColumn(const ColumnRules& rules, Int128 now)
      : ProjectedColumn(rules.type()),
        pattern_(ReadPattern(rules)),
        finest_(FinestUnit()),
        step_(rules.Count("interval", 1, kMostSteps)) {
    const std::optional<std::string> unit = rules.Find("interval.unit");
    unit_ = unit ? FindTimeUnit(*unit) : finest_;
    if (unit_ == nullptr) {
      throw rules.Complaint("interval.unit",
                            "must be YEARS, MONTHS, WEEKS, DAYS, HOURS, MINUTES or SECONDS");
    }
    const auto [first, last] = rules.Range();
    first_ = ReadEnd(rules, first, now);
    const std::int64_t end = ReadEnd(rules, last, now);
    // No month is shorter than 28 days, so this many steps are enough.
    const std::int64_t shortest = step_ * (unit_->seconds + unit_->months * 28 * kSecondsPerDay);
    for (count_ = std::max<std::int64_t>(end - first_, 0) / shortest + 1;
         count_ > 0 && TimeAt(count_ - 1) > end;) {
      --count_;
    }
  }

  std::optional<std::int64_t> count() const override { return count_; }
  std::string TextAt(std::int64_t index) const override { return Spell(TimeAt(index)); }

  ProjectedValue At(std::int64_t index) const override {
    if (!IsTime()) {
      return ProjectedColumn::At(index);
    }
    const std::int64_t time = Truncate(TimeAt(index));
    return {Value::Integer(type_ == TypeKind::kDate ? FloorDiv(time, kSecondsPerDay)
                                                    : Int128{time} * kNanosPerSecond),
            Spell(time)};
  }

  bool is_ordered() const override {
    std::string letters;
    for (const DatePattern::Part& part : pattern_.parts()) {
      letters.append(part.letter != 0 ? part.count : 0, part.letter);
    }
    return IsTime() || (letters.size() >= 4 && letters.size() % 2 == 0 &&
                        std::string_view("yyyyMMddHHmmss").starts_with(letters));
  }

 private:
  static constexpr std::int64_t kMostSteps = 100'000'000;

  bool IsTime() const { return type_ == TypeKind::kDate || type_ == TypeKind::kTimestamp; }

  // Athena's patterns are DateTimeFormatter's, which has another letter for the year.
  static DatePattern ReadPattern(const ColumnRules& rules) {
    std::string format = rules.Require("format");
    bool is_quoted = false;
    for (char& letter : format) {
      is_quoted = is_quoted != (letter == '\'');
      letter = letter == 'u' && !is_quoted ? 'y' : letter;
    }
    std::optional<DatePattern> pattern = DatePattern::Compile(format);
    return pattern ? *std::move(pattern)
                   : throw rules.Complaint("format", "must be a pattern such as yyyy/MM/dd");
  }

  const TimeUnit* FinestUnit() const {
    constexpr std::array<std::string_view, kTimeUnits.size()> kLetters = {
        "yY", "ML", "wW", "dDEF", "HhKk", "m", "sS"};
    std::size_t finest = 0;
    for (const DatePattern::Part& part : pattern_.parts()) {
      for (std::size_t unit = finest; unit < kLetters.size(); ++unit) {
        finest = kLetters[unit].find(part.letter) != std::string_view::npos ? unit : finest;
      }
    }
    return &kTimeUnits[finest];
  }

  // To the start of the stretch of time that has the same text.
  std::int64_t Truncate(std::int64_t time) const {
    if (finest_->months == 0) {
      const std::int64_t unit = std::min(finest_->seconds, kSecondsPerDay);
      return FloorDiv(time, unit) * unit;
    }
    const CivilDate date = CivilFromDays(static_cast<std::int32_t>(FloorDiv(time, kSecondsPerDay)));
    return DaysFromCivil({date.year, finest_->months == 1 ? date.month : 1, 1}) * kSecondsPerDay;
  }

  std::int64_t ReadEnd(const ColumnRules& rules, const std::string& text, Int128 now) const {
    constexpr std::int64_t kYear10000 = 253'402'300'800;
    const std::optional<std::int64_t> time = ToLower(text).starts_with("now")
                                                 ? ReadRelative(text.substr(3), now)
                                                 : DateReader(TimeZone(), now).Read(pattern_, text);
    // The reader is lenient, and would take 2024-13-01 for a day of 2025.
    if (!time || std::abs(*time) >= kYear10000 ||
        (!ToLower(text).starts_with("now") && !EqualsIgnoreCase(Spell(*time), text))) {
      throw rules.Complaint(
          "range", fmt::format("has {}, which is neither in the column's format nor like NOW-3DAYS",
                               QuoteString(text)));
    }
    return Truncate(*time);
  }

  static std::optional<std::int64_t> ReadRelative(std::string offset, Int128 now) {
    std::erase(offset, ' ');
    if (offset.empty()) {
      return SplitNanos(now).seconds;
    }
    const std::size_t end = std::min(offset.find_first_not_of("0123456789", 1), offset.size());
    const std::optional<std::int64_t> count = ParseInt64(offset.substr(0, end));
    const TimeUnit* unit = FindTimeUnit(offset.substr(end));
    if (IsDigit(offset[0]) || !count || unit == nullptr || *count > kMostSteps ||
        *count < -kMostSteps || std::abs(*count * unit->months) > 120'000) {
      return std::nullopt;
    }
    return Advance(SplitNanos(now).seconds, *count, *unit);
  }

  std::int64_t TimeAt(std::int64_t index) const { return Advance(first_, index * step_, *unit_); }

  std::string Spell(std::int64_t time) const {
    TextBuffer text;
    pattern_.Append(text, Int128{time} * kNanosPerSecond, TimeZone());
    return std::string(std::string_view(text));
  }

  const DatePattern pattern_;
  const TimeUnit* const finest_;  // That the pattern shows.
  const std::int64_t step_;
  const TimeUnit* unit_;
  std::int64_t first_ = 0;
  std::int64_t count_ = 0;
};

}  // namespace

ProjectedValue ProjectedColumn::At(std::int64_t index) const {
  std::string text = TextAt(index);
  return {PartitionValue(text, type_), std::move(text)};
}

std::unique_ptr<ProjectedColumn> ReadProjectedColumn(const Table& table, const Field& column,
                                                     Int128 now) {
  const ColumnRules rules(table, column);
  const std::string type = ToLower(Trim(rules.Require("type")));
  if (type == "enum") {
    return std::make_unique<EnumColumn>(rules);
  }
  if (type == "integer") {
    return std::make_unique<IntegerColumn>(rules);
  }
  if (type == "date") {
    return std::make_unique<DateColumn>(rules, now);
  }
  if (type == "injected") {
    return std::make_unique<InjectedColumn>(rules);
  }
  throw rules.Complaint("type", "must be enum, integer, date or injected");
}

}  // namespace skep
