// The steps before and after DuckDB's part.
#include <gtest/gtest.h>

#include "functions/calls.h"
#include "functions/cast.h"
#include "functions/summarizer.h"
#include "types/value_text.h"

namespace skep {
namespace {

Value Summarize(const AggregatePart& part, const std::vector<Value>& values, const Value& second) {
  const ValueForm& form = part.summary->form;
  const std::unique_ptr<Summarizer> summarizer = part.summary->make(form, /*slides=*/false);
  summarizer->SetArgument(second);
  for (const Value& value : values) {
    ColumnBuffer column(form.type(), 1);
    column.SetValue(0, value);
    if (std::string scratch; !value.is_null()) {
      summarizer->Add(form.Pack(column.View(), 0, scratch));
    }
  }
  ColumnBuffer result(part.result, 1);
  summarizer->Write(result, 0);
  return result.View().GetValue(0);
}

// What the engine's summary, or DuckDB's sum or count, makes of these values.
Value RunPart(const AggregatePart& part, const std::vector<Value>& values, const Value& constant) {
  if (part.summary) {
    return Summarize(part, values, constant);
  }
  Int128 whole = 0;
  double real = 0;
  for (Value value : values) {
    value = part.prepare ? Evaluate(*part.prepare, {&value, 1}) : value;
    if (!value.is_null() && part.result.IsFloating()) {
      real += value.real();
    } else if (!value.is_null()) {
      whole += part.duckdb_name == "count" ? 1 : value.integer();
    }
  }
  return part.result.IsFloating() ? Value::Real(real) : Value::Integer(whole);
}

std::string Aggregate(std::string_view name, std::string_view array, AggregateUse use = {},
                      std::string_view second = {}) {
  const auto [list, items] = Compute(array);
  std::vector<Argument> arguments = {{list.type.element()}};
  if (!second.empty()) {
    arguments.push_back(Compute(second).argument);
  }
  const BoundAggregate bound =
      FindFunction(name)->bind_aggregate({name, arguments, TestContext(), use});
  const Value values = CastValue(items, list.type, Type::Array(bound.parameters[0]));
  const Value constant =
      second.empty() ? Value()
                     : CastValue(*arguments[1].constant, arguments[1].type, bound.parameters[1]);
  std::vector<Value> parts;
  parts.reserve(bound.parts.size());
  for (const AggregatePart& part : bound.parts) {
    parts.push_back(RunPart(part, values.items(), constant));
  }
  return DisplayText(bound.finish ? Evaluate(*bound.finish, parts) : parts[0], bound.result);
}

TEST(Aggregates, Sum) {
  EXPECT_EQ(Aggregate("sum", "array(9223372036854775807L, 1)"), "-9223372036854775808");
  EXPECT_EQ(Aggregate("sum", "array('a')"), "0.0");
  EXPECT_EQ(Aggregate("sum", "array('a')", {.distinct = true}), "0.0");
  EXPECT_EQ(Aggregate("sum", "array(1.25, -10)"), "-8.75");
  constexpr std::string_view kHuge = "90000000000000000000000000000000000001.";
  const std::string twice = std::string("array(").append(kHuge).append(", ").append(kHuge);
  EXPECT_EQ(Aggregate("sum", twice + ")"), "NULL");
  EXPECT_EQ(Aggregate("sum", twice + ", -90000000000000000000000000000000000003.)"),
            "89999999999999999999999999999999999999");
}

TEST(Aggregates, Average) {
  EXPECT_EQ(Aggregate("avg", "array(1, NULL, 2)"), "1.5");
  constexpr std::string_view kDecimals = "array(1::decimal(20,10), 1, 0)";
  EXPECT_EQ(Aggregate("avg", kDecimals), "0.666666666666666667");
  EXPECT_EQ(Aggregate("avg", "array(1::decimal(12,1), 2, 2)"), "1.66667");
  EXPECT_EQ(Aggregate("avg", kDecimals, {.follows_sum = true}), "0.6666666666666666666666666667");
  EXPECT_EQ(Aggregate("avg", kDecimals, {.windowed = true}), "0.66666666666667");
  EXPECT_EQ(Aggregate("avg", "array(-1::decimal(38,2), -2)"), "-1.500000");
}

TEST(Aggregates, Collections) {
  EXPECT_EQ(Aggregate("collect_list", "array(2, NULL, 1, 2)"), "[2,1,2]");
  EXPECT_EQ(Aggregate("collect_set", "array(2, NULL, 1, 2)"), "[2,1]");
}

TEST(Aggregates, Percentiles) {
  EXPECT_EQ(Aggregate("percentile", "array(4, 1, NULL, 2, 3)", {}, "0.5"), "2.5");
  EXPECT_EQ(Aggregate("percentile", "array(4, 1)", {}, "array(0, 0.25, 1)"), "[1.0,1.75,4.0]");
  EXPECT_EQ(Aggregate("percentile_approx", "array(4, 1, 2, 3)", {}, "0.5"), "2.0");
  EXPECT_EQ(Aggregate("percentile_approx", "array(1, 3, 3, 3)", {}, "array(0.1, 0.625)"),
            "[1.0,2.0]");
  EXPECT_ANY_THROW(Aggregate("percentile", "array(1)", {}, "1.5"));
}

}  // namespace
}  // namespace skep
