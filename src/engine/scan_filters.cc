#include "engine/scan_filters.h"

#include <algorithm>
#include <numeric>

#include <duckdb/common/vector_operations/vector_operations.hpp>
#include <duckdb/execution/expression_executor.hpp>
#include <duckdb/planner/expression/bound_reference_expression.hpp>
#include <duckdb/planner/expression_iterator.hpp>
#include <duckdb/planner/filter/constant_filter.hpp>

namespace skep {

class ScanFilters::Test {
 public:
  virtual ~Test() = default;

  // Writes the numbers of the rows that pass, in order, and returns how many they are.
  virtual std::size_t Select(duckdb::DataChunk& chunk, duckdb::SelectionVector& passed) = 0;

  double PassRate() const { return (kept + 1) / (seen + 2); }

  std::vector<std::size_t> columns;
  double cost = 0;  // For a row, as a multiple of comparing integers.
  bool is_optional = true;
  bool is_resting = false;
  // Rows. The older they are, the less they count.
  double seen = 0;
  double kept = 0;
};

namespace {

using duckdb::DictionaryVector;
using duckdb::SelectionVector;

double CostOfDecoding(const duckdb::LogicalType& type) {
  return type.IsNested() ? 20 : type.InternalType() == duckdb::PhysicalType::VARCHAR ? 3 : 1;
}

// A test of one column, which judges each entry of a small dictionary once.
class ColumnTest : public ScanFilters::Test {
 public:
  std::size_t Select(duckdb::DataChunk& chunk, SelectionVector& passed) final {
    duckdb::Vector& values = chunk.data[columns[0]];
    if (!HasSmallDictionary(values)) {
      return SelectValues(values, chunk.size(), passed);
    }
    if (dictionary_ != DictionaryVector::DictionaryId(values)) {
      dictionary_ = DictionaryVector::DictionaryId(values);
      passes_.assign(DictionaryVector::DictionarySize(values).GetIndex(), 0);
      const std::size_t count =
          SelectValues(DictionaryVector::Child(values), passes_.size(), passed);
      for (std::size_t i = 0; i < count; ++i) {
        passes_[passed[i]] = 1;
      }
    }
    const std::uint32_t* slots = DictionaryVector::SelVector(values).data();
    const std::uint8_t* passes = passes_.data();
    std::uint32_t* rows = passed.data();
    std::size_t count = 0;
    for (std::uint32_t row = 0, size = chunk.size(); row < size; ++row) {
      rows[count] = row;
      count += passes[slots != nullptr ? slots[row] : row];
    }
    return count;
  }

 private:
  static bool HasSmallDictionary(const duckdb::Vector& values) {
    return values.GetVectorType() == duckdb::VectorType::DICTIONARY_VECTOR &&
           !DictionaryVector::DictionaryId(values).empty() &&
           DictionaryVector::DictionarySize(values).IsValid() &&
           DictionaryVector::DictionarySize(values).GetIndex() <= kBatchRows;
  }

  virtual std::size_t SelectValues(duckdb::Vector& values, std::size_t count,
                                   SelectionVector& passed) = 0;

  std::string dictionary_;            // The id of the last one,
  std::vector<std::uint8_t> passes_;  // and the verdict on each of its entries.
};

class KeyTest final : public ColumnTest {
 public:
  explicit KeyTest(const ScanConditions::Keys& keys) : set_(keys.set) {
    columns = {keys.column};
    cost = 2;
  }

 private:
  std::size_t SelectValues(duckdb::Vector& values, std::size_t count,
                           SelectionVector& passed) override {
    return set_->Select(values, count, passed.data());
  }

  const std::shared_ptr<const KeySet> set_;
};

// DuckDB gives the rows that pass an OR term by term.
std::size_t SelectInOrder(duckdb::ExpressionExecutor& executor, duckdb::DataChunk& chunk,
                          SelectionVector& passed) {
  const std::size_t count = executor.SelectExpression(chunk, passed);
  std::uint32_t* rows = passed.data();
  if (count < chunk.size() && !std::is_sorted(rows, rows + count)) {
    std::array<std::uint8_t, kBatchRows> passes{};
    std::for_each_n(rows, count, [&](std::uint32_t row) { passes[row] = 1; });
    for (std::uint32_t row = 0, found = 0; found < count; found += passes[row++]) {
      rows[found] = row;
    }
  } else if (count == chunk.size()) {
    std::iota(rows, rows + count, 0);
  }
  return count;
}

// For a condition on one column that calls no kernel, and so cannot fail on an unused entry.
class PlainTest final : public ColumnTest {
 public:
  PlainTest(duckdb::ClientContext& client, const duckdb::Expression& condition)
      : condition_(OnFirstColumn(condition)), executor_(client, *condition_) {}

 private:
  duckdb::unique_ptr<duckdb::Expression> OnFirstColumn(const duckdb::Expression& condition) {
    auto copy = condition.Copy();
    duckdb::ExpressionIterator::VisitExpressionMutable<duckdb::BoundReferenceExpression>(
        copy, [](duckdb::BoundReferenceExpression& column, auto& /*owner*/) { column.index = 0; });
    return copy;
  }

  std::size_t SelectValues(duckdb::Vector& values, std::size_t count,
                           SelectionVector& passed) override {
    if (alone_.ColumnCount() == 0) {
      alone_.InitializeEmpty({values.GetType()});
    }
    alone_.data[0].Reference(values);
    alone_.SetCardinality(count);
    return SelectInOrder(executor_, alone_, passed);
  }

  const duckdb::unique_ptr<duckdb::Expression> condition_;
  duckdb::ExpressionExecutor executor_;
  duckdb::DataChunk alone_;
};

class ExpressionTest final : public ScanFilters::Test {
 public:
  ExpressionTest(duckdb::ClientContext& client, ScanConditions::Expression condition)
      : condition_(std::move(condition)), executor_(client, *condition_) {}

  std::size_t Select(duckdb::DataChunk& chunk, SelectionVector& passed) override {
    return SelectInOrder(executor_, chunk, passed);
  }

 private:
  const ScanConditions::Expression condition_;
  duckdb::ExpressionExecutor executor_;
};

class TopTest final : public ScanFilters::Test {
 public:
  explicit TopTest(ScanConditions::TopBound top) : top_(std::move(top)) {
    columns = {top_.column};
    cost = 2;
  }

  std::size_t Select(duckdb::DataChunk& chunk, SelectionVector& passed) override {
    if (!top_.bound->initialized) {
      return chunk.size();
    }
    std::unique_lock lock(top_.bound->lock);
    duckdb::Vector bound(top_.bound->filter->constant);
    lock.unlock();
    using Compare = duckdb::VectorOperations;
    duckdb::Vector& values = chunk.data[top_.column];
    duckdb::Vector& lower = top_.ascending ? values : bound;
    duckdb::Vector& higher = top_.ascending ? bound : values;
    // A comparison with NULL is false either way.
    return top_.nulls_first
               ? chunk.size() - Compare::GreaterThan(lower, higher, {}, chunk.size(), {}, &passed)
               : Compare::LessThanEquals(lower, higher, {}, chunk.size(), &passed, {});
  }

 private:
  const ScanConditions::TopBound top_;
};

std::unique_ptr<ScanFilters::Test> TestOf(duckdb::ClientContext& client,
                                          const ScanConditions::Expression& condition) {
  constexpr double kCostOfKernel = 10;
  std::vector<std::size_t> columns;
  double cost = 0;
  bool calls_kernel = false;
  const std::function<void(const duckdb::Expression&)> visit = [&](const duckdb::Expression& part) {
    if (part.GetExpressionClass() == duckdb::ExpressionClass::BOUND_REF) {
      const std::size_t column = part.Cast<duckdb::BoundReferenceExpression>().index;
      cost += 1;
      if (std::ranges::count(columns, column) == 0) {
        columns.push_back(column);
        cost += CostOfDecoding(part.return_type);
      }
    } else if (part.GetExpressionClass() == duckdb::ExpressionClass::BOUND_FUNCTION) {
      calls_kernel = true;
      cost += kCostOfKernel;
    }
    duckdb::ExpressionIterator::EnumerateChildren(part, visit);
  };
  visit(*condition);
  std::unique_ptr<ScanFilters::Test> test;
  if (columns.size() == 1 && !calls_kernel) {
    test = std::make_unique<PlainTest>(client, *condition);
  } else {
    test = std::make_unique<ExpressionTest>(client, condition);
  }
  test->columns = std::move(columns);
  test->cost = std::max(cost, 1.0);
  return test;
}

}  // namespace

ScanFilters::ScanFilters(duckdb::ClientContext& client, const ScanConditions& conditions) {
  for (const ScanConditions::Expression& condition : conditions.required) {
    tests_.emplace_back(TestOf(client, condition))->is_optional = false;
  }
  for (const ScanConditions::Keys& keys : conditions.keys) {
    tests_.push_back(std::make_unique<KeyTest>(keys));
  }
  for (const ScanConditions::Expression& range : conditions.ranges) {
    tests_.push_back(TestOf(client, range));
  }
  for (const ScanConditions::TopBound& top : conditions.top_bounds) {
    tests_.push_back(std::make_unique<TopTest>(top));
  }
  Reorder();
}

ScanFilters::~ScanFilters() = default;

// An optional test that drops little rests, but is tried now and then since the data may change.
void ScanFilters::Reorder() {
  constexpr double kHighestUsefulPassRate = 0.8;
  for (const auto& test : tests_) {
    test->is_resting = test->is_optional && test->PassRate() > kHighestUsefulPassRate;
    test->seen /= 2;
    test->kept /= 2;
  }
  std::ranges::stable_sort(tests_, std::greater(), [](const std::unique_ptr<Test>& test) {
    return (1 - test->PassRate()) / test->cost;
  });
}

std::size_t ScanFilters::Read(FileReader& reader, duckdb::DataChunk& chunk,
                              const std::vector<std::size_t>& wanted) {
  constexpr std::size_t kBatchesBetweenTrials = 16;
  chunk.Reset();
  if (!reader.Advance(chunk)) {
    return 0;
  }
  const std::size_t batch_rows = chunk.size();
  chosen_.clear();
  filled_.clear();
  is_filled_.assign(chunk.ColumnCount(), false);
  const auto fill = [&](const std::vector<std::size_t>& columns) {
    for (const std::size_t column : columns) {
      if (!is_filled_[column]) {
        reader.Fill(chunk, column, chosen_);
        is_filled_[column] = true;
        filled_.push_back(column);
      }
    }
  };
  if (batches_ % kBatchesBetweenTrials == 1) {
    Reorder();
  }
  const bool tries_all = batches_++ % kBatchesBetweenTrials == 0;
  for (const auto& test : tests_) {
    if (test->is_resting && !tries_all) {
      continue;
    }
    fill(test->columns);
    SelectionVector passed(kBatchRows);
    const std::size_t rows = chunk.size();
    const std::size_t count = test->Select(chunk, passed);
    test->seen += static_cast<double>(rows);
    test->kept += static_cast<double>(count);
    chunk.SetCardinality(count);
    if (count == 0) {
      return batch_rows;
    }
    if (count == rows) {
      continue;
    }
    if (chosen_.empty()) {
      chosen_.assign(passed.data(), passed.data() + count);
    } else {
      std::ranges::transform(std::span(passed.data(), count), chosen_.begin(),
                             [&](std::uint32_t row) { return chosen_[row]; });
      chosen_.resize(count);
    }
    for (const std::size_t column : filled_) {
      chunk.data[column].Slice(passed, count);
    }
  }
  fill(wanted);
  return batch_rows;
}

}  // namespace skep
