#include "plan/projected_partitions.h"

#include <algorithm>
#include <ranges>
#include <set>

#include <fmt/format.h>

#include "base/strings.h"
#include "base/transformed.h"
#include "fs/paths.h"
#include "layout/partition_name.h"
#include "layout/partition_projection.h"
#include "plan/bounds.h"
#include "plan/evaluate.h"

namespace skep::plan {
namespace {

constexpr std::int64_t kMostProjected = 1'000'000;
constexpr std::int64_t kMostTried = 10 * kMostProjected;

using Choice = std::vector<const ProjectedValue*>;

class Projector {
 public:
  Projector(const Table& table, const std::vector<Column>& columns, const Conditions& conditions,
            Int128 now)
      : table_(table), projection_(table, now), columns_(columns), conditions_(conditions) {}

  void Fill(Scan& scan) const {
    std::vector<std::vector<ProjectedValue>> values;
    Int128 tried = 1;
    Int128 all = 1;
    for (std::size_t i = 0; i < columns_.size(); ++i) {
      const std::int64_t kept = std::ssize(values.emplace_back(ValuesOf(i)));
      tried = std::min<Int128>(tried * kept, INT64_MAX);
      all = std::min<Int128>(all * projection_.column(i).count().value_or(kept), INT64_MAX);
    }
    const ExprPtr joint = ConditionOn(columns_, /*joint_only=*/true);
    RequireAtMost(tried, joint ? kMostTried : kMostProjected);
    scan.partition_count = static_cast<std::int64_t>(all);
    std::vector<Choice> choices;
    for (std::int64_t number = 0; number < tried; ++number) {
      Choice& choice = choices.emplace_back(values.size());
      for (std::size_t i = values.size(), rest = number; i-- > 0; rest /= values[i].size()) {
        choice[i] = &values[i][rest % values[i].size()];
      }
      if (choices.size() == kBatchRows || number + 1 == tried) {
        Add(scan, joint, std::exchange(choices, {}));
      }
    }
  }

 private:
  void RequireAtMost(Int128 count, std::int64_t most) const {
    if (count > most) {
      throw Error(ErrorCode::kLimitExceeded,
                  fmt::format("the projection of {} gives more than {} for this query",
                              table_.name.ToString(), Counted(kMostProjected, "partition")),
                  fmt::format("Narrow it with conditions on {}.",
                              skep::Join(FieldNames(table_.partition_columns), ", ")));
    }
  }

  // Null if there is none. `joint_only` leaves out those on a single column.
  ExprPtr ConditionOn(const std::vector<Column>& columns, bool joint_only) const {
    Conditions found = conditions_;
    std::erase_if(found, [&](const ExprPtr& term) {
      const auto is_only_one = [&](const Column& one) { return UsesOnly(*term, {one.id}); };
      return !UsesOnly(*term, IdsOf(columns)) ||
             (joint_only && std::ranges::any_of(columns, is_only_one));
    });
    return AllOf(std::move(found));
  }

  // Those that the conditions on that column alone allow.
  std::vector<ProjectedValue> ValuesOf(std::size_t index) const {
    const Column& column = columns_[index];
    const ExprPtr condition = ConditionOn({column}, /*joint_only=*/false);
    std::vector<ProjectedValue> kept;
    std::vector<ProjectedValue> pending;
    const auto judge = [&] {
      const auto rows =
          Transformed(pending, [](const auto& one) { return std::vector{one.value}; });
      const std::vector<bool> holds =
          condition ? Holds(*condition, {column}, rows) : std::vector(rows.size(), true);
      for (std::size_t i = 0; i < pending.size(); ++i) {
        // Steps that are finer than a date's format give one text many times.
        if (holds[i] && (kept.empty() || kept.back().text != pending[i].text)) {
          kept.push_back(std::move(pending[i]));
        }
      }
      pending.clear();
      RequireAtMost(std::ssize(kept), kMostProjected);
    };
    ForEachCandidate(index, [&](ProjectedValue value) {
      pending.push_back(std::move(value));
      if (pending.size() == kBatchRows) {
        judge();
      }
    });
    judge();
    // A format such as MM comes round again.
    std::set<std::string> seen;
    std::erase_if(kept, [&](const ProjectedValue& one) { return !seen.insert(one.text).second; });
    return kept;
  }

  void ForEachCandidate(std::size_t index, const std::function<void(ProjectedValue)>& use) const {
    const Column& column = columns_[index];
    const ProjectedColumn& source = projection_.column(index);
    std::optional<std::vector<Value>> allowed;
    Bounds bounds;
    for (const ExprPtr& term : conditions_) {
      allowed = allowed ? allowed : AllowedValues(*term, column.id);
      Narrow(bounds, *term, column.id);
    }
    const std::optional<std::int64_t> count = source.count();
    // 5.0 may be the value of a directory called 5.
    const bool has_one_spelling = column.type.IsInteger() || !column.type.IsNumeric();
    if (allowed && (!count || (source.can_guess() && has_one_spelling))) {
      for (const Value& value : std::set(allowed->begin(), allowed->end())) {
        std::string text = PartitionText(value, column.type, "");
        if (column.type.kind() == TypeKind::kChar) {
          text.erase(text.find_last_not_of(' ') + 1);
        }
        if (!count) {
          use({value, std::move(text)});
        } else if (const std::optional<std::int64_t> at = source.GuessIndex(text)) {
          use(source.At(*at));
        }
      }
      return;
    }
    if (!count) {
      const std::string& name = table_.partition_columns[index].name;
      throw Error(ErrorCode::kNoPartitionFilter,
                  fmt::format("the partition column {} of {} is injected, so a query must give its "
                              "values",
                              name, table_.name.ToString()),
                  fmt::format("Add a condition such as {0} = '...' or {0} IN (...), with values of "
                              "the column's own type.",
                              name));
    }
    const auto indexes = std::views::iota(std::int64_t{0}, *count);
    const auto value_at = [&](std::int64_t at) { return source.At(at).value; };
    auto first = indexes.begin();
    auto last = indexes.end();
    if (source.is_ordered() && bounds.lowest) {
      first = std::ranges::lower_bound(first, last, *bounds.lowest, std::less(), value_at);
    }
    if (source.is_ordered() && bounds.highest) {
      last = std::ranges::upper_bound(first, last, *bounds.highest, std::less(), value_at);
    }
    RequireAtMost(last - first, kMostTried);
    for (; first != last; ++first) {
      use(source.At(*first));
    }
  }

  void Add(Scan& scan, const ExprPtr& joint, const std::vector<Choice>& choices) const {
    const auto row_of = [](const Choice& choice) {
      return Transformed(choice, [](const ProjectedValue* one) { return one->value; });
    };
    const std::vector<bool> holds = joint ? Holds(*joint, columns_, Transformed(choices, row_of))
                                          : std::vector(choices.size(), true);
    for (std::size_t i = 0; i < choices.size(); ++i) {
      if (auto partition = holds[i] ? projection_.PartitionOf(choices[i]) : std::nullopt) {
        partition->location = ResolveLocation(partition->location, table_.location);
        scan.partitions.push_back(std::make_shared<const Partition>(std::move(*partition)));
      }
    }
    RequireAtMost(std::ssize(scan.partitions), kMostProjected);
  }

  const Table& table_;
  const PartitionProjection projection_;
  const std::vector<Column>& columns_;
  const Conditions& conditions_;
};

}  // namespace

void ProjectPartitions(Scan& scan, const std::vector<Column>& columns, const Conditions& conditions,
                       Int128 now) {
  Projector(*scan.table, columns, conditions, now).Fill(scan);
}

}  // namespace skep::plan
