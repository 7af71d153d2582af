// min and max of strings. DuckDB's own keep each group's string in memory that cannot spill.

#include <duckdb/function/aggregate_function.hpp>

#include "engine/summary_functions.h"
#include "format/vectors.h"
#include "types/text_dictionary.h"

namespace skep {
namespace {

using duckdb::idx_t;

// The best string so far. Its first bytes decide most comparisons, and the rest is in the ValueLog.
struct BestText {
  static constexpr std::size_t kHeadSize = 16;
  static constexpr std::uint32_t kNone = UINT32_MAX;

  std::size_t rest_size() const { return size - std::min<std::size_t>(size, kHeadSize); }

  std::array<std::uint64_t, 2> head{};  // As numbers that sort as the bytes do.
  std::uint64_t address = 0;
  std::uint32_t size = kNone;
  std::uint32_t capacity = 0;  // At the address.
};

std::string_view After(std::string_view text, std::size_t count) {
  return text.substr(std::min(count, text.size()));
}

// What the log is needed for. Short strings do without it.
class TextRests {
 public:
  explicit TextRests(duckdb::AggregateInputData& aggregate)
      : lowered_(aggregate.bind_data->Cast<SummaryData>().lowered) {}

  std::string_view Of(const BestText& best, std::string& scratch) {
    if (best.rest_size() == 0) {
      return {};
    }
    return lowered_.Guard([&] { return Writer().Read(best.address, best.rest_size(), scratch); });
  }

  void Store(BestText& best, std::string_view rest) {
    lowered_.Guard([&] { Writer().Replace(best.address, best.capacity, rest); });
  }

 private:
  ValueLog::Writer& Writer() {
    writer_ = writer_ != nullptr ? writer_ : &lowered_.summaries->log.WriterOfThisThread();
    return *writer_;
  }

  LoweredQuery& lowered_;
  ValueLog::Writer* writer_ = nullptr;
};

// `Better` is std::less or std::greater.
template <class Better>
class TextExtreme {
 public:
  static duckdb::AggregateFunction Function(const char* name) {
    using duckdb::AggregateFunction;
    using enum duckdb::LogicalTypeId;
    const auto size = [](const AggregateFunction&) -> idx_t { return sizeof(BestText); };
    const auto start = [](const AggregateFunction&, duckdb::data_ptr_t state) {
      new (state) BestText();
    };
    AggregateFunction function(name, {BLOB}, BLOB, size, start, UpdateGroups, Combine, Finalize,
                               UpdateOne, Bind);
    function.SetDistinctDependent(duckdb::AggregateDistinctDependent::NOT_DISTINCT_DEPENDENT);
    return function;
  }

 private:
  static duckdb::unique_ptr<duckdb::FunctionData> Bind(
      duckdb::ClientContext& client, duckdb::AggregateFunction& /*function*/,
      duckdb::vector<duckdb::unique_ptr<duckdb::Expression>>& /*arguments*/) {
    static const SummaryJob kNoJob;
    LoweredQuery& lowered = LoweredQuery::Of(client);
    SummariesOf(lowered);
    return duckdb::make_uniq<SummaryData>(lowered, kNoJob);
  }

  // `rest` gives the rest of the string that has this head and size.
  template <class Rest>
  static bool Beats(const BestText& best, const std::array<std::uint64_t, 2>& head,
                    std::size_t size, const Rest& rest, TextRests& rests, std::string& scratch) {
    if (best.size == BestText::kNone || head != best.head) {
      return best.size == BestText::kNone || Better()(head, best.head);
    }
    return std::min<std::size_t>(size, best.size) <= BestText::kHeadSize
               ? Better()(size, best.size)
               : Better()(rest(), rests.Of(best, scratch));
  }

  template <class StateOf>
  static void Update(duckdb::Vector& input, duckdb::AggregateInputData& aggregate,
                     const StateOf& state_of, idx_t rows) {
    const ColumnView column = ViewVector(input, TypeKind::kBinary, rows);
    TextRests rests(aggregate);
    std::string scratch;
    for (idx_t row = 0; row < rows; ++row) {
      if (column.IsNull(row)) {
        continue;
      }
      const auto text = column.Get<std::string_view>(row);
      BestText& best = state_of(row);
      const std::uint64_t first = SortPrefix(text);
      if (best.size != BestText::kNone && Better()(best.head[0], first)) {
        continue;
      }
      const std::array head = {first, SortPrefix(After(text, sizeof first))};
      const auto rest = [&] { return After(text, BestText::kHeadSize); };
      if (Beats(best, head, text.size(), rest, rests, scratch)) {
        best.head = head;
        best.size = text.size();
        if (best.rest_size() > 0) {
          rests.Store(best, rest());
        }
      }
    }
  }

  static void UpdateGroups(duckdb::Vector* inputs, duckdb::AggregateInputData& aggregate,
                           idx_t /*input_count*/, duckdb::Vector& states, idx_t rows) {
    Update(inputs[0], aggregate, StateColumn<BestText>(states, rows), rows);
  }

  static void UpdateOne(duckdb::Vector* inputs, duckdb::AggregateInputData& aggregate,
                        idx_t /*input_count*/, duckdb::data_ptr_t state, idx_t rows) {
    auto& best = *reinterpret_cast<BestText*>(state);
    Update(inputs[0], aggregate, [&](idx_t) -> BestText& { return best; }, rows);
  }

  static void Combine(duckdb::Vector& states, duckdb::Vector& combined,
                      duckdb::AggregateInputData& aggregate, idx_t count) {
    const StateColumn<BestText> sources(states, count);
    const StateColumn<BestText> targets(combined, count);
    TextRests rests(aggregate);
    std::string source_scratch;
    std::string target_scratch;
    for (idx_t row = 0; row < count; ++row) {
      const BestText& source = sources(row);
      const auto rest = [&] { return rests.Of(source, source_scratch); };
      if (source.size != BestText::kNone &&
          Beats(targets(row), source.head, source.size, rest, rests, target_scratch)) {
        targets(row) = source;
        targets(row).capacity = 0;  // The bytes are shared.
      }
    }
  }

  static void Finalize(duckdb::Vector& states, duckdb::AggregateInputData& aggregate,
                       duckdb::Vector& result, idx_t count, idx_t offset) {
    const StateColumn<BestText> bests(states, count);
    VectorWriter out(result, TypeKind::kBinary);
    TextRests rests(aggregate);
    std::string scratch;
    std::string text;
    for (idx_t row = 0; row < count; ++row) {
      const BestText& best = bests(row);
      if (best.size == BestText::kNone) {
        out.SetNull(offset + row);
        continue;
      }
      const std::uint64_t head[] = {__builtin_bswap64(best.head[0]),
                                    __builtin_bswap64(best.head[1])};
      text.assign(reinterpret_cast<const char*>(head), best.size - best.rest_size());
      text += rests.Of(best, scratch);
      out.Set(offset + row, text);
    }
  }
};

}  // namespace

void RegisterTextExtremes(duckdb::ExtensionLoader& loader) {
  loader.RegisterFunction(TextExtreme<std::less<>>::Function(kLeastTextFunction));
  loader.RegisterFunction(TextExtreme<std::greater<>>::Function(kGreatestTextFunction));
}

}  // namespace skep
