#include "engine/top_ranks.h"

#include <algorithm>

#include <duckdb/execution/expression_executor_state.hpp>
#include <duckdb/function/create_sort_key.hpp>
#include <duckdb/planner/expression/list.hpp>
#include <duckdb/planner/operator/logical_filter.hpp>

#include "types/text_dictionary.h"

namespace skep {
namespace {

using duckdb::ExpressionType;
using duckdb::LogicalOperatorType;

// The call's arguments are the keys of the partitions, and then those of the order.
struct Ranking final : duckdb::FunctionData {
  duckdb::unique_ptr<FunctionData> Copy() const override {
    return duckdb::make_uniq<Ranking>(*this);
  }
  bool Equals(const FunctionData& other) const override { return this == &other; }

  std::size_t ranks = 0;
  duckdb::vector<duckdb::OrderModifiers> partition_keys;
  duckdb::vector<duckdb::OrderModifiers> order_keys;
};

// The first rows of each partition among those that one thread has seen.
class Leaders final : public duckdb::FunctionLocalState {
 public:
  explicit Leaders(const Ranking& ranking) : ranking_(ranking) {}

  void Judge(duckdb::DataChunk& keys, duckdb::Vector& result) {
    // It gives up if the partitions are so many that it drops little, or would take much memory.
    constexpr std::size_t kTrialRows = 100'000;
    constexpr std::size_t kMostBytes = 8 << 20;
    if ((seen_ > kTrialRows && kept_ > seen_ / 2) ||
        bytes_ + partitions_.HeldBytes() > kMostBytes) {
      return result.Reference(duckdb::Value::BOOLEAN(true));
    }
    const std::size_t split = ranking_.partition_keys.size();
    duckdb::Vector partitions = Packed(keys, 0, ranking_.partition_keys);
    duckdb::Vector places = Packed(keys, split, ranking_.order_keys);
    bool* passes = duckdb::FlatVector::GetData<bool>(result);
    for (std::size_t row = 0; row < keys.size(); ++row) {
      passes[row] = Admit(partitions_.Add(TextAt(partitions, row)), TextAt(places, row));
      kept_ += passes[row] ? 1 : 0;
    }
    seen_ += keys.size();
  }

 private:
  // Bytes that sort as the keys do.
  static duckdb::Vector Packed(duckdb::DataChunk& keys, std::size_t first,
                               const duckdb::vector<duckdb::OrderModifiers>& order) {
    duckdb::Vector packed(duckdb::LogicalTypeId::BLOB);
    if (order.empty()) {
      packed.Reference(duckdb::Value::BLOB_RAW(""));
    } else {
      duckdb::DataChunk part;
      for (std::size_t i = 0; i < order.size(); ++i) {
        part.data.emplace_back(keys.data[first + i]);
      }
      part.SetCardinality(keys.size());
      duckdb::CreateSortKeyHelpers::CreateSortKey(part, order, packed);
    }
    packed.Flatten(keys.size());
    return packed;
  }

  static std::string_view TextAt(duckdb::Vector& texts, std::size_t row) {
    const duckdb::string_t& text = reinterpret_cast<const duckdb::string_t*>(texts.GetData())[row];
    return {text.GetData(), text.GetSize()};
  }

  bool Admit(std::size_t partition, std::string_view place) {
    heaps_.resize(std::max(heaps_.size(), partition + 1));
    std::vector<std::string>& heap = heaps_[partition];
    if (heap.size() < ranking_.ranks) {
      bytes_ += heap.emplace_back(place).capacity() + 2 * sizeof(std::string);
    } else if (place >= heap.front()) {
      return place == heap.front();
    } else {
      std::ranges::pop_heap(heap);
      bytes_ += std::max(place.size(), heap.back().capacity()) - heap.back().capacity();
      heap.back() = place;
    }
    std::ranges::push_heap(heap);
    return true;
  }

  const Ranking& ranking_;
  TextDictionary partitions_;
  std::vector<std::vector<std::string>> heaps_;  // Each has its last leader at the front.
  std::size_t bytes_ = 0;
  std::size_t seen_ = 0;
  std::size_t kept_ = 0;
};

duckdb::unique_ptr<duckdb::Expression> MayLead(const duckdb::BoundWindowExpression& window,
                                               std::size_t ranks) {
  auto ranking = duckdb::make_uniq<Ranking>();
  ranking->ranks = ranks;
  duckdb::vector<duckdb::unique_ptr<duckdb::Expression>> keys;
  for (const auto& key : window.partitions) {
    keys.push_back(key->Copy());
    ranking->partition_keys.emplace_back(duckdb::OrderType::ASCENDING,
                                         duckdb::OrderByNullType::NULLS_LAST);
  }
  for (const duckdb::BoundOrderByNode& key : window.orders) {
    keys.push_back(key.expression->Copy());
    ranking->order_keys.emplace_back(key.type, key.null_order);
  }
  const auto judge = [](duckdb::DataChunk& input, duckdb::ExpressionState& state,
                        duckdb::Vector& result) {
    duckdb::ExecuteFunctionState::GetFunctionState(state)->Cast<Leaders>().Judge(input, result);
  };
  duckdb::ScalarFunction function("may_rank_high", {}, duckdb::LogicalTypeId::BOOLEAN, judge);
  function.varargs = duckdb::LogicalTypeId::ANY;
  function.SetStability(duckdb::FunctionStability::VOLATILE);
  function.SetNullHandling(duckdb::FunctionNullHandling::SPECIAL_HANDLING);
  function.SetInitStateCallback(
      [](duckdb::ExpressionState& /*state*/, const duckdb::BoundFunctionExpression& /*call*/,
         duckdb::FunctionData* data) -> duckdb::unique_ptr<duckdb::FunctionLocalState> {
        return duckdb::make_uniq<Leaders>(data->Cast<Ranking>());
      });
  return duckdb::make_uniq<duckdb::BoundFunctionExpression>(
      duckdb::LogicalTypeId::BOOLEAN, std::move(function), std::move(keys), std::move(ranking));
}

// The highest value of the window's one result that can pass, if the condition limits it.
std::optional<std::int64_t> HighestRank(const duckdb::Expression& condition,
                                        duckdb::idx_t window_table) {
  using enum ExpressionType;
  const duckdb::Expression* value = nullptr;
  const duckdb::Expression* limit = nullptr;
  if (condition.type == COMPARE_BETWEEN) {
    value = condition.Cast<duckdb::BoundBetweenExpression>().input.get();
    limit = condition.Cast<duckdb::BoundBetweenExpression>().upper.get();
  } else if (condition.type == COMPARE_EQUAL || condition.type == COMPARE_LESSTHAN ||
             condition.type == COMPARE_LESSTHANOREQUALTO) {
    value = condition.Cast<duckdb::BoundComparisonExpression>().left.get();
    limit = condition.Cast<duckdb::BoundComparisonExpression>().right.get();
  } else {
    return std::nullopt;
  }
  while (value->type == OPERATOR_CAST && value->return_type.IsIntegral()) {
    value = value->Cast<duckdb::BoundCastExpression>().child.get();
  }
  if (value->type != BOUND_COLUMN_REF || limit->type != VALUE_CONSTANT ||
      value->Cast<duckdb::BoundColumnRefExpression>().binding.table_index != window_table) {
    return std::nullopt;
  }
  duckdb::Value highest = limit->Cast<duckdb::BoundConstantExpression>().value;
  const bool is_number =
      !highest.IsNull() && highest.DefaultTryCastAs(duckdb::LogicalTypeId::BIGINT);
  return is_number ? std::optional(highest.GetValue<std::int64_t>()) : std::nullopt;
}

}  // namespace

void DropLowRanksEarly(duckdb::LogicalOperator& plan) {
  constexpr std::int64_t kMostRanks = 10'000;
  ForEachOperator(plan, [](duckdb::LogicalOperator& filter) {
    if (filter.type != LogicalOperatorType::LOGICAL_FILTER ||
        filter.children[0]->type != LogicalOperatorType::LOGICAL_WINDOW) {
      return;
    }
    duckdb::LogicalOperator& window = *filter.children[0];
    const auto& call = window.expressions[0]->Cast<duckdb::BoundWindowExpression>();
    if (window.expressions.size() > 1 || call.orders.empty() || HasVolatileExpression(window) ||
        (call.type != ExpressionType::WINDOW_RANK &&
         call.type != ExpressionType::WINDOW_ROW_NUMBER)) {
      return;
    }
    std::int64_t ranks = INT64_MAX;
    for (const auto& condition : filter.expressions) {
      ranks = std::min(ranks, HighestRank(*condition, window.GetTableIndex()[0]).value_or(ranks));
    }
    if (ranks >= 1 && ranks <= kMostRanks) {
      auto early = duckdb::make_uniq<duckdb::LogicalFilter>(MayLead(call, ranks));
      early->SetEstimatedCardinality(window.estimated_cardinality);
      early->AddChild(std::move(window.children[0]));
      window.children[0] = std::move(early);
    }
  });
}

}  // namespace skep
