#include "functions/tuple_lists.h"

#include <algorithm>
#include <map>

#include <fmt/format.h>

#include "functions/kernel.h"
#include "types/value_text.h"

namespace skep {
namespace {

class TupleList {
 public:
  TupleList(std::size_t fields, std::vector<Value> tuples)
      : sorted_(std::move(tuples)), by_field_(fields) {
    std::sort(sorted_.begin(), sorted_.end());
    for (const Value& tuple : sorted_) {
      for (std::size_t field = 0; field < fields; ++field) {
        by_field_[field][tuple.items()[field]].push_back(&tuple);
      }
    }
  }

  Value Find(std::span<const Value> row) const {
    if (std::ranges::any_of(row, &Value::is_null)) {
      return MayMatch(row) ? Value() : Value::Boolean(false);
    }
    const Value tuple = Value::List({row.begin(), row.end()});
    return Value::Boolean(std::binary_search(sorted_.begin(), sorted_.end(), tuple));
  }

 private:
  using Tuples = std::vector<const Value*>;

  // Whether a tuple agrees with each field that is not NULL.
  bool MayMatch(std::span<const Value> row) const {
    const Tuples* fewest = nullptr;
    for (std::size_t field = 0; field < row.size(); ++field) {
      if (row[field].is_null()) {
        continue;
      }
      const auto found = by_field_[field].find(row[field]);
      if (found == by_field_[field].end()) {
        return false;
      }
      if (fewest == nullptr || found->second.size() < fewest->size()) {
        fewest = &found->second;
      }
    }
    const auto agrees = [](const Value& own, const Value& listed) {
      return own.is_null() || own == listed;
    };
    return fewest == nullptr || std::ranges::any_of(*fewest, [&](const Value* tuple) {
             return std::ranges::equal(row, tuple->items(), agrees);
           });
  }

  std::vector<Value> sorted_;
  std::vector<std::map<Value, Tuples>> by_field_;
};

}  // namespace

BoundFunction BindAmongTuples(const std::vector<Type>& types, std::vector<Value> tuples) {
  // Calls of one name count as equal, so the name has the list.
  std::string name = "in";
  for (const Value& tuple : tuples) {
    for (std::size_t field = 0; field < types.size(); ++field) {
      const std::string text = DisplayText(tuple.items()[field], types[field]);
      name += fmt::format("{}{:?}", field == 0 ? " " : ",", text);
    }
  }
  const auto list = std::make_shared<const TupleList>(types.size(), std::move(tuples));
  return {std::move(name), types, TypeKind::kBoolean, Form::kKernel,
          OverValues([list](std::span<const Value> row) { return list->Find(row); })};
}

}  // namespace skep
