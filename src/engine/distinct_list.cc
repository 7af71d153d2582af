// The aggregate kDistinctList. Values of any type are kept as DuckDB's sort keys, which are equal
// where the values are.

#include <string>
#include <unordered_set>
#include <vector>

#include <duckdb/function/aggregate_function.hpp>
#include <duckdb/function/create_sort_key.hpp>

#include "engine/lowered_query.h"

namespace skep {
namespace {

using duckdb::AggregateInputData;
using duckdb::idx_t;
using duckdb::Vector;

const duckdb::OrderModifiers kAnyOrder(duckdb::OrderType::ASCENDING,
                                       duckdb::OrderByNullType::NULLS_LAST);

struct SeenKeys {
  void Add(const std::string& key) {
    if (const auto [kept, added] = all.insert(key); added) {
      in_order.push_back(&*kept);
    }
  }

  std::unordered_set<std::string> all;
  std::vector<const std::string*> in_order;
};

// DuckDB moves a state as bytes, so it is only a pointer, which is null until there is a value.
class StateColumn {
 public:
  StateColumn(Vector& states, idx_t count) { states.ToUnifiedFormat(count, format_); }

  SeenKeys*& operator[](idx_t row) const {
    return *duckdb::UnifiedVectorFormat::GetData<SeenKeys**>(format_)[format_.sel->get_index(row)];
  }

  void Add(idx_t row, const std::string& key) const {
    SeenKeys*& seen = (*this)[row];
    seen = seen != nullptr ? seen : new SeenKeys;
    seen->Add(key);
  }

  std::span<const std::string* const> Keys(idx_t row) const {
    const SeenKeys* seen = (*this)[row];
    return seen != nullptr ? seen->in_order : std::span<const std::string* const>();
  }

 private:
  duckdb::UnifiedVectorFormat format_;
};

void AddValues(Vector* inputs, AggregateInputData& /*data*/, idx_t /*input_count*/, Vector& states,
               idx_t count) {
  Vector keys(duckdb::LogicalTypeId::BLOB, count);
  duckdb::CreateSortKeyHelpers::CreateSortKeyWithValidity(inputs[0], keys, kAnyOrder, count);
  keys.Flatten(count);
  const StateColumn targets(states, count);
  for (idx_t row = 0; row < count; ++row) {
    if (!duckdb::FlatVector::IsNull(keys, row)) {
      targets.Add(row, duckdb::FlatVector::GetData<duckdb::string_t>(keys)[row].GetString());
    }
  }
}

void AddStates(Vector& states, Vector& combined, AggregateInputData& /*data*/, idx_t count) {
  const StateColumn sources(states, count);
  const StateColumn targets(combined, count);
  for (idx_t row = 0; row < count; ++row) {
    for (const std::string* key : sources.Keys(row)) {
      targets.Add(row, *key);
    }
  }
}

void MakeLists(Vector& states, AggregateInputData& /*data*/, Vector& result, idx_t count,
               idx_t offset) {
  using duckdb::ListVector;
  const StateColumn sources(states, count);
  idx_t size = ListVector::GetListSize(result);
  for (idx_t row = 0; row < count; ++row) {
    const auto keys = sources.Keys(row);
    duckdb::FlatVector::GetData<duckdb::list_entry_t>(result)[offset + row] = {size, keys.size()};
    ListVector::Reserve(result, size + keys.size());
    for (const std::string* key : keys) {
      duckdb::CreateSortKeyHelpers::DecodeSortKey(*key, ListVector::GetEntry(result), size++,
                                                  kAnyOrder);
    }
    ListVector::SetListSize(result, size);
  }
}

void FreeStates(Vector& states, AggregateInputData& /*data*/, idx_t count) {
  const StateColumn sources(states, count);
  for (idx_t row = 0; row < count; ++row) {
    delete std::exchange(sources[row], nullptr);
  }
}

duckdb::unique_ptr<duckdb::FunctionData> BindElementType(
    duckdb::ClientContext& /*client*/, duckdb::AggregateFunction& function,
    duckdb::vector<duckdb::unique_ptr<duckdb::Expression>>& arguments) {
  function.arguments[0] = arguments[0]->return_type;
  function.SetReturnType(duckdb::LogicalType::LIST(arguments[0]->return_type));
  return nullptr;
}

}  // namespace

void RegisterDistinctList(duckdb::ExtensionLoader& loader) {
  using duckdb::AggregateFunction;
  const auto size = [](const AggregateFunction&) -> idx_t { return sizeof(SeenKeys*); };
  const auto start = [](const AggregateFunction&, duckdb::data_ptr_t state) {
    *reinterpret_cast<SeenKeys**>(state) = nullptr;
  };
  loader.RegisterFunction(AggregateFunction(
      kDistinctList, {duckdb::LogicalTypeId::ANY}, duckdb::LogicalTypeId::LIST, size, start,
      AddValues, AddStates, MakeLists, duckdb::FunctionNullHandling::SPECIAL_HANDLING, nullptr,
      BindElementType, FreeStates));
}

}  // namespace skep
