// Aggregates that sum up a distribution: histograms, frequent phrases and column statistics.
#include <cmath>
#include <map>

#include "base/transformed.h"
#include "functions/families.h"
#include "functions/java.h"
#include "functions/ordered_bytes.h"
#include "functions/summarizer.h"
#include "types/text_dictionary.h"
#include "types/utf8.h"

namespace skep {
namespace {

using enum TypeKind;

// An aggregate whose result is made by a `Kind`, which is given the arguments after the form.
template <class Kind, class... Arguments>
BoundAggregate Summarized(const FunctionCall& call, std::vector<Type> parameters,
                          const Type& result, bool keeps_nulls, const Arguments&... arguments) {
  const auto make = [=](const ValueForm& form, bool /*slides*/) {
    return std::make_unique<Kind>(form, arguments...);
  };
  const AggregatePart part = SummaryPart({ValueForm(parameters[0], keeps_nulls), make}, result);
  return Recipe(call, std::move(parameters), result, {part});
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
class StreamingHistogram final : public ValueSummarizer {
 public:
  StreamingHistogram(const ValueForm& form, std::size_t most_bins)
      : ValueSummarizer(form), most_bins_(most_bins) {}

 private:
  static constexpr std::uint64_t kHivesSeed = 31183;

  void Restart() override {
    random_ = JavaRandom(kHivesSeed);
    bins_.clear();
  }

  void Take(const Value& value) override {
    if (std::isnan(value.real())) {
      return;
    }
    const auto place = std::ranges::lower_bound(bins_, value.real(), {}, &HistogramBin::centre);
    if (place != bins_.end() && place->centre == value.real()) {
      ++place->height;
    } else {
      bins_.insert(place, {value.real(), 1});
    }
    if (bins_.size() > most_bins_) {
      MergeNearestBins(bins_, random_);
    }
  }

  Value Result() const override {
    std::vector<Value> points = Transformed(bins_, [](const HistogramBin& bin) {
      return Value::List({Value::Real(bin.centre), Value::Real(bin.height)});
    });
    return points.empty() ? Value() : Value::List(std::move(points));
  }

  const std::size_t most_bins_;
  JavaRandom random_{kHivesSeed};
  std::vector<HistogramBin> bins_;
};

BoundAggregate BindHistogram(const FunctionCall& call) {
  RequireCount(call, 2, 2);
  const Type measure = AcceptMeasure(call, 0);
  const std::int64_t bins = RequireAtLeast(call, 1, 2, "it needs at least 2 bins");
  return Summarized<StreamingHistogram>(call, {measure, kBigInt},
                                        Type::Array(Type::Struct({{"x", kDouble}, {"y", kDouble}})),
                                        /*keeps_nulls=*/false, bins);
}

// A phrase is `length` words in a row. If there is a `context`, the words must match it, and only
// those in the place of its NULLs are kept.
struct PhraseShape {
  std::size_t length;
  std::vector<Value> context;
};

// Counts exactly, where Hive estimates.
class PhraseCounts final : public ValueSummarizer {
 public:
  PhraseCounts(const ValueForm& form, PhraseShape shape, std::size_t wanted)
      : ValueSummarizer(form),
        length_(shape.length),
        context_(std::move(shape.context)),
        wanted_(wanted) {}

 private:
  void Restart() override { counts_.clear(); }

  // An array of words, or an array of those.
  void Take(const Value& text) override {
    if (!form().type().element().IsNested()) {
      return AddSentence(text.items());
    }
    for (const Value& sentence : text.items()) {
      if (!sentence.is_null()) {
        AddSentence(sentence.items());
      }
    }
  }

  Value Result() const override {
    // Of equally frequent phrases Hive keeps the last in the alphabet, and lists them from the
    // first.
    const auto more_frequent = [](const auto& a, const auto& b) { return a.second > b.second; };
    std::vector<std::pair<Value, std::int64_t>> ranked(counts_.rbegin(), counts_.rend());
    std::ranges::stable_sort(ranked, more_frequent);
    ranked.resize(std::min(ranked.size(), wanted_));
    std::ranges::reverse(ranked);
    std::ranges::stable_sort(ranked, more_frequent);
    std::vector<Value> rows = Transformed(ranked, [](const auto& counted) {
      return Value::List({counted.first, Value::Real(static_cast<double>(counted.second))});
    });
    return rows.empty() ? Value() : Value::List(std::move(rows));
  }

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

  const std::size_t length_;
  const std::vector<Value> context_;
  const std::size_t wanted_;
  std::map<Value, std::int64_t> counts_;
};

BoundAggregate BindPhrases(const FunctionCall& call, const Type& second, const PhraseShape& shape) {
  const Type words = Type::Array(kString);
  const int depth = AcceptNested(call, 0, kArray).element().kind() == kArray ? 1 : 0;
  std::vector<Type> parameters = {Accept(call, 0, depth > 0 ? Type::Array(words) : words), second,
                                  kBigInt};
  const std::int64_t count = RequireAtLeast(call, 2, 1, "k must be at least 1");
  if (call.arguments.size() == 4) {
    RequireAtLeast(call, 3, 1, "the precision must be at least 1");
    parameters.emplace_back(kBigInt);
  }
  return Summarized<PhraseCounts>(
      call, std::move(parameters),
      Type::Array(Type::Struct({{"ngram", words}, {"estfrequency", kDouble}})),
      /*keeps_nulls=*/false, shape, count);
}

BoundAggregate BindNgrams(const FunctionCall& call) {
  RequireCount(call, 3, 4);
  const std::int64_t length = RequireAtLeast(call, 1, 1, "n must be at least 1");
  return BindPhrases(call, kBigInt, {.length = static_cast<std::size_t>(length)});
}

BoundAggregate BindContextNgrams(const FunctionCall& call) {
  RequireCount(call, 3, 4);
  const Value context = RequireConstant(call, 1, Type::Array(kString));
  if (context.is_null() || std::ranges::none_of(context.items(), &Value::is_null)) {
    ThrowInvalidArgument(call.name, "the context needs a NULL, to stand for what is counted");
  }
  return BindPhrases(call, Type::Array(kString), {context.items().size(), context.items()});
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

bool CountsDistinct(const Type& type) {
  return type != kBoolean && type != kBinary;
}

class ColumnStatisticsSummarizer final : public ValueSummarizer {
 public:
  ColumnStatisticsSummarizer(const ValueForm& form, Text kind)
      : ValueSummarizer(form), kind_(kind) {}

 private:
  struct Totals {
    std::int64_t rows = 0;
    std::int64_t nulls = 0;
    std::int64_t trues = 0;
    std::size_t longest = 0;
    std::size_t length = 0;
    Value least;
    Value greatest;
    TextDictionary distinct;
  };

  void Restart() override { totals_ = {}; }

  void Take(const Value& value) override {
    const Type& type = form().type();
    ++totals_.rows;
    if (value.is_null()) {
      ++totals_.nulls;
      return;
    }
    if (type == kBoolean) {
      totals_.trues += value.boolean() ? 1 : 0;
    } else if (type.physical() == Physical::kString) {
      const std::size_t length =
          type == kBinary ? value.string().size() : CountCharacters(value.string());
      totals_.longest = std::max(totals_.longest, length);
      totals_.length += length;
    } else if (type != kDouble || !std::isnan(value.real())) {
      totals_.least = totals_.least.is_null() ? value : std::min(totals_.least, value);
      totals_.greatest = totals_.greatest.is_null() ? value : std::max(totals_.greatest, value);
    }
    if (CountsDistinct(type)) {
      key_.clear();
      AppendOrderedBytes(key_, value, type, /*nulls_last=*/false);
      totals_.distinct.Add(key_);
    }
  }

  Value Result() const override {
    const Type& type = form().type();
    std::vector<Value> fields = {Value::String(std::string(kind_)), totals_.least, totals_.greatest,
                                 Value::Integer(totals_.nulls)};
    if (type == kBoolean) {
      fields[1] = Value::Integer(totals_.trues);
      fields[2] = Value::Integer(totals_.rows - totals_.nulls - totals_.trues);
    } else if (type.physical() == Physical::kString) {
      // NULLs count in a mean length.
      const auto rows = static_cast<double>(std::max<std::int64_t>(totals_.rows, 1));
      fields[1] = Value::Integer(totals_.longest);
      fields[2] = Value::Real(static_cast<double>(totals_.length) / rows);
    }
    if (CountsDistinct(type)) {
      fields.insert(fields.end(), {Value::Integer(totals_.distinct.size()), Value::String("")});
    }
    return Value::List(std::move(fields));
  }

  const Text kind_;
  Totals totals_;
  std::string key_;
};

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
  if (CountsDistinct(type)) {
    fields.push_back({"numdistinctvalues", kBigInt});
    fields.push_back({"ndvbitvector", kBinary});
  }
  return Summarized<ColumnStatisticsSummarizer>(call, std::move(parameters),
                                                Type::Struct(std::move(fields)),
                                                /*keeps_nulls=*/true, kind);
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
