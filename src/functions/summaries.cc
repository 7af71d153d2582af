// Aggregates that sum up a distribution: histograms, frequent phrases and column statistics.
#include <cmath>
#include <map>

#include "base/transformed.h"
#include "functions/families.h"
#include "functions/java.h"
#include "types/utf8.h"

namespace skep {
namespace {

using enum TypeKind;

// The argument's values, NULLs included, and what `summarize` makes of them.
BoundAggregate Summary(const FunctionCall& call, std::vector<Type> parameters, Type result,
                       std::function<Value(std::span<const Value>)> summarize) {
  const AggregatePart all{"list", {0}, Type::Array(parameters[0])};
  const auto finish = [summarize = std::move(summarize)](std::span<const Value> parts) {
    return summarize(parts[0].is_null() ? std::span<const Value>() : parts[0].items());
  };
  return Recipe(call, std::move(parameters), std::move(result), {all}, OverValues(finish));
}

struct HistogramBin {
  double centre;
  double height;
};

// Hive chooses between equal gaps at random.
void MergeNearestBins(std::vector<HistogramBin>& bins, JavaRandom& random) {
  const auto gap_after = [&](std::size_t i) { return bins[i + 1].centre - bins[i].centre; };
  std::size_t nearest = 0;
  int ties = 1;
  for (std::size_t i = 1; i + 1 < bins.size(); ++i) {
    if (gap_after(i) < gap_after(nearest)) {
      nearest = i;
      ties = 1;
    } else if (gap_after(i) == gap_after(nearest) && random.NextDouble() <= 1.0 / ++ties) {
      nearest = i;
    }
  }
  const HistogramBin low = bins[nearest];
  const HistogramBin high = bins[nearest + 1];
  const double height = low.height + high.height;
  bins[nearest] = {low.centre * (low.height / height) + high.centre / height * high.height, height};
  bins.erase(bins.begin() + static_cast<std::ptrdiff_t>(nearest) + 1);
}

// The streaming histogram of Ben-Haim and Tom-Tov (2010), which depends on the values' order.
Value StreamingHistogram(std::span<const Value> values, std::size_t most_bins) {
  constexpr std::uint64_t kHivesSeed = 31183;
  JavaRandom random(kHivesSeed);
  std::vector<HistogramBin> bins;
  for (const Value& value : values) {
    if (value.is_null() || std::isnan(value.real())) {
      continue;
    }
    const auto place = std::ranges::lower_bound(bins, value.real(), {}, &HistogramBin::centre);
    if (place != bins.end() && place->centre == value.real()) {
      ++place->height;
    } else {
      bins.insert(place, {value.real(), 1});
    }
    if (bins.size() > most_bins) {
      MergeNearestBins(bins, random);
    }
  }
  std::vector<Value> points = Transformed(bins, [](const HistogramBin& bin) {
    return Value::List({Value::Real(bin.centre), Value::Real(bin.height)});
  });
  return points.empty() ? Value() : Value::List(std::move(points));
}

BoundAggregate BindHistogram(const FunctionCall& call) {
  RequireCount(call, 2, 2);
  const Type measure = AcceptMeasure(call, 0);
  const std::int64_t bins = RequireAtLeast(call, 1, 2, "it needs at least 2 bins");
  return Summary(
      call, {measure, kBigInt}, Type::Array(Type::Struct({{"x", kDouble}, {"y", kDouble}})),
      [bins](std::span<const Value> values) { return StreamingHistogram(values, bins); });
}

// Counts exactly, where Hive estimates.
class PhraseCounts {
 public:
  // A phrase is `length` words in a row. If there is a `context`, the words must match it, and only
  // those in the place of its NULLs are kept.
  PhraseCounts(std::size_t length, std::vector<Value> context)
      : length_(length), context_(std::move(context)) {}

  // `depth` is 0 for an array of words, and 1 for an array of those.
  void Add(std::span<const Value> texts, int depth) {
    for (const Value& text : texts) {
      if (!text.is_null()) {
        depth > 0 ? Add(text.items(), depth - 1) : AddSentence(text.items());
      }
    }
  }

  Value MostFrequent(std::size_t count) const {
    // Of equally frequent phrases Hive keeps the last in the alphabet, and lists them from the
    // first.
    const auto more_frequent = [](const auto& a, const auto& b) { return a.second > b.second; };
    std::vector<std::pair<Value, std::int64_t>> ranked(counts_.rbegin(), counts_.rend());
    std::ranges::stable_sort(ranked, more_frequent);
    ranked.resize(std::min(ranked.size(), count));
    std::ranges::reverse(ranked);
    std::ranges::stable_sort(ranked, more_frequent);
    std::vector<Value> rows = Transformed(ranked, [](const auto& counted) {
      return Value::List({counted.first, Value::Real(static_cast<double>(counted.second))});
    });
    return rows.empty() ? Value() : Value::List(std::move(rows));
  }

 private:
  void AddSentence(std::span<const Value> words) {
    for (; words.size() >= length_; words = words.subspan(1)) {
      std::vector<Value> phrase;
      bool matches = true;
      for (std::size_t i = 0; i < length_ && matches; ++i) {
        if (context_.empty() || context_[i].is_null()) {
          phrase.push_back(words[i]);
        } else {
          matches = words[i] == context_[i];
        }
      }
      if (matches) {
        ++counts_[Value::List(std::move(phrase))];
      }
    }
  }

  std::size_t length_;
  std::vector<Value> context_;
  std::map<Value, std::int64_t> counts_;
};

BoundAggregate BindPhrases(const FunctionCall& call, const Type& second,
                           const PhraseCounts& no_phrases) {
  const Type words = Type::Array(kString);
  const int depth = AcceptNested(call, 0, kArray).element().kind() == kArray ? 1 : 0;
  std::vector<Type> parameters = {Accept(call, 0, depth > 0 ? Type::Array(words) : words), second,
                                  kBigInt};
  const std::int64_t count = RequireAtLeast(call, 2, 1, "k must be at least 1");
  if (call.arguments.size() == 4) {
    RequireAtLeast(call, 3, 1, "the precision must be at least 1");
    parameters.emplace_back(kBigInt);
  }
  return Summary(call, std::move(parameters),
                 Type::Array(Type::Struct({{"ngram", words}, {"estfrequency", kDouble}})),
                 [no_phrases, depth, count](std::span<const Value> texts) {
                   PhraseCounts phrases = no_phrases;
                   phrases.Add(texts, depth);
                   return phrases.MostFrequent(count);
                 });
}

BoundAggregate BindNgrams(const FunctionCall& call) {
  RequireCount(call, 3, 4);
  const std::int64_t length = RequireAtLeast(call, 1, 1, "n must be at least 1");
  return BindPhrases(call, kBigInt, PhraseCounts(length, {}));
}

BoundAggregate BindContextNgrams(const FunctionCall& call) {
  RequireCount(call, 3, 4);
  const Value context = RequireConstant(call, 1, Type::Array(kString));
  if (context.is_null() || std::ranges::none_of(context.items(), &Value::is_null)) {
    ThrowInvalidArgument(call.name, "the context needs a NULL, to stand for what is counted");
  }
  return BindPhrases(call, Type::Array(kString),
                     PhraseCounts(context.items().size(), context.items()));
}

// What compute_stats() calls a type, and the type that it reads the values as.
std::pair<Text, Type> StatisticsKind(const FunctionCall& call) {
  const Type& type = TypeOf(call, 0);
  if (type.IsInteger() || type == kTimestamp) {
    return {"Long", kBigInt};
  }
  if (type.IsFloating()) {
    return {"Double", kDouble};
  }
  if (type.IsText()) {
    return {"String", kString};
  }
  switch (type.kind()) {
    case kBoolean:
      return {"Boolean", type};
    case kBinary:
      return {"Binary", type};
    case kDecimal:
      return {"Decimal", type};
    case kDate:
      return {"Date", type};
    default:
      ThrowArgumentType(call, 0, "of a type that has statistics");
  }
}

// The two fields that depend on the type. `values` are sorted, and NULLs count in a mean length.
std::pair<Value, Value> TypedStatistics(std::span<const Value> values, std::size_t rows,
                                        const Type& type) {
  if (type == kBoolean) {
    const auto trues = std::ranges::count_if(values, &Value::boolean);
    return {Value::Integer(trues), Value::Integer(std::ssize(values) - trues)};
  }
  if (type.physical() != Physical::kString) {
    while (type == kDouble && !values.empty() && std::isnan(values.back().real())) {
      values = values.first(values.size() - 1);
    }
    return values.empty() ? std::pair<Value, Value>() : std::pair(values.front(), values.back());
  }
  std::size_t longest = 0;
  double total = 0;
  for (const Value& value : values) {
    const std::size_t length =
        type == kBinary ? value.string().size() : CountCharacters(value.string());
    longest = std::max(longest, length);
    total += static_cast<double>(length);
  }
  return {Value::Integer(longest), Value::Real(rows > 0 ? total / static_cast<double>(rows) : 0)};
}

BoundAggregate BindColumnStatistics(const FunctionCall& call) {
  RequireCount(call, 1, 3);
  const auto [kind, type] = StatisticsKind(call);
  std::vector<Type> parameters = ArgumentTypes(call);
  parameters[0] = type;
  std::vector<Field> fields = {
      {"columntype", kString}, {"min", type}, {"max", type}, {"countnulls", kBigInt}};
  if (type == kBoolean) {
    fields[1] = {"counttrues", kBigInt};
    fields[2] = {"countfalses", kBigInt};
  } else if (type.physical() == Physical::kString) {
    fields[1] = {"maxlength", kBigInt};
    fields[2] = {"avglength", kDouble};
  }
  const bool counts_distinct = type != kBoolean && type != kBinary;
  if (counts_distinct) {
    fields.push_back({"numdistinctvalues", kBigInt});
    fields.push_back({"ndvbitvector", kBinary});
  }
  const auto summarize = [kind, type, counts_distinct](std::span<const Value> rows) {
    std::vector<Value> values(rows.begin(), rows.end());
    const std::size_t nulls = std::erase_if(values, std::mem_fn(&Value::is_null));
    std::sort(values.begin(), values.end());
    const auto [first, second] = TypedStatistics(values, rows.size(), type);
    std::vector<Value> result = {Value::String(std::string(kind)), first, second,
                                 Value::Integer(nulls)};
    if (counts_distinct) {
      result.push_back(Value::Integer(std::unique(values.begin(), values.end()) - values.begin()));
      result.push_back(Value::String(""));
    }
    return Value::List(std::move(result));
  };
  return Summary(call, std::move(parameters), Type::Struct(std::move(fields)), summarize);
}

}  // namespace

void AddSummaries(Family family) {
  family.Aggregate(
      "compute_stats", "compute_stats(x[, estimator, ...])",
      "A struct of the column's range or lengths, NULLs and distinct values. These are "
      "counted exactly, and the estimator's bit vector is empty.",
      BindColumnStatistics);
  family.Aggregate("histogram_numeric", "histogram_numeric(x, bins)",
                   "An approximate histogram: the centre x and the height y of each bin.",
                   BindHistogram);
  family.Aggregate("ngrams", "ngrams(words or sentences, n, k[, precision])",
                   "The k most frequent runs of n words, with their exact counts.", BindNgrams);
  family.Aggregate("context_ngrams", "context_ngrams(words or sentences, context, k[, precision])",
                   "The k most frequent ways to fill the NULLs in the array of words context.",
                   BindContextNgrams);
}

}  // namespace skep
