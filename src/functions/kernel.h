// Turns a plain C++ lambda over one row into a Kernel.
#pragma once

#include <algorithm>
#include <array>
#include <cstring>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include "base/byte_search.h"
#include "functions/function.h"
#include "functions/text_buffer.h"

namespace skep {

using Columns = std::span<const ColumnView>;
using Text = std::string_view;

namespace kernel_internal {

// Room for a batch of the widest values. Left uninitialised, so it costs nothing until it is used.
struct Scratch {
  Scratch() {}
  alignas(64) std::byte bytes[kBatchRows * sizeof(Int128)];
};

// The column's values side by side, `width` bytes each. Narrower integers are widened.
const std::byte* Flatten(const ColumnView& column, std::size_t rows, std::size_t width,
                         Scratch& scratch);
// Stores integers of `width` bytes in a column of narrower ones.
void Narrow(const std::byte* values, std::size_t rows, std::size_t width, ColumnWriter& out);

// Finds the runs of rows in which no argument is NULL, and makes all other results NULL.
class ValidRuns {
 public:
  ValidRuns(Columns arguments, std::size_t rows, ColumnWriter& out);

  // False after the last run.
  bool Next(std::size_t& begin, std::size_t& end);

 private:
  std::size_t Find(std::size_t from, bool valid) const;

  std::array<std::uint64_t, kBatchRows / 64> valid_;
  std::size_t rows_;
  std::size_t next_ = 0;
  ColumnWriter& out_;
};

template <class T>
T Load(const std::byte* values, std::size_t row) {
  if constexpr (std::is_same_v<T, Text>) {
    return reinterpret_cast<const StringRef*>(values)[row].view();
  } else {
    T value;
    std::memcpy(&value, values + row * sizeof(T), sizeof(T));
    return value;
  }
}

template <class T>
struct Stored {
  using Type = T;
};
template <class T>
struct Stored<std::optional<T>> {
  using Type = T;
};

template <class Result, class... Parameters, class Body, std::size_t... Index>
void Run(Body& body, Columns arguments, std::size_t rows, ColumnWriter& out,
         std::index_sequence<Index...>) {
  using T = typename Stored<Result>::Type;
  static_assert(sizeof(Text) == sizeof(StringRef));
  Scratch scratch[sizeof...(Index) + 1];
  const std::byte* const inputs[] = {
      Flatten(arguments[Index], rows, sizeof(Parameters), scratch[Index])...};
  constexpr bool kIsText = std::is_convertible_v<T, Text>;
  const bool narrows = !kIsText && WidthOf(out.type().physical()) < sizeof(T);
  std::byte* const results = narrows ? scratch[sizeof...(Index)].bytes : out.data();
  const auto store = [&](std::size_t row, const T& value) {
    if constexpr (kIsText) {
      out.Set(row, value);
    } else {
      std::memcpy(results + row * sizeof(T), &value, sizeof(T));
    }
  };
  ValidRuns runs(arguments.first(sizeof...(Index)), rows, out);
  for (std::size_t begin = 0, run_end = 0; runs.Next(begin, run_end);) {
    const std::size_t end = run_end;
#ifndef __clang__
#pragma GCC ivdep  // Results never overlap arguments.
#endif
    for (std::size_t row = begin; row < end; ++row) {
      // Not const, which would keep GCC from holding an optional in registers.
      Result result = body(Load<Parameters>(inputs[Index], row)...);
      if constexpr (std::is_same_v<Result, T>) {
        store(row, result);
      } else if (result) {
        store(row, *result);
      } else {
        out.SetNull(row);
      }
    }
  }
  if (narrows) {
    Narrow(results, rows, sizeof(T), out);
  }
}

template <class Body, class Result, class... Parameters>
Kernel Adapt(Body body, std::type_identity<std::function<Result(Parameters...)>>) {
  return [body = std::move(body)](Columns arguments, std::size_t rows, ColumnWriter& out) mutable {
    Run<Result, Parameters...>(body, arguments, rows, out,
                               std::index_sequence_for<Parameters...>());
  };
}

template <class Body, class Result, class Buffer, class... Parameters>
Kernel Adapt(Body body, std::type_identity<std::function<Result(Buffer&, Parameters...)>>) {
  auto build = [body = std::move(body),
                text = Buffer()](Parameters... values) mutable -> std::optional<Text> {
    text.clear();
    if constexpr (std::is_void_v<Result>) {
      body(text, values...);
    } else if (!body(text, values...)) {
      return std::nullopt;
    }
    return Text(text);
  };
  using Signature = std::function<std::optional<Text>(Parameters...)>;
  return Adapt(std::move(build), std::type_identity<Signature>());
}

template <class Body>
using SignatureOf = std::type_identity<decltype(std::function(std::declval<Body>()))>;

}  // namespace kernel_internal

// A kernel whose result is NULL if any argument is, and otherwise what `body` returns.
//  - Its parameters and result are physical types, with Text for strings. An integer may be wider
//    than its column, so Int128 serves for any decimal. A result that is too wide wraps.
//  - It returns std::optional if it can give NULL.
//  - To build text it takes an empty `TextBuffer&` or `std::string&` first, and returns nothing, or
//    false for NULL.
template <class Body>
Kernel Strict(Body body) {
  return kernel_internal::Adapt(std::move(body), kernel_internal::SignatureOf<Body>());
}

// Calls `body(arguments, row, out)` for every row, NULL or not.
template <class Body>
Kernel EachRow(Body body) {
  return [body = std::move(body)](Columns arguments, std::size_t rows, ColumnWriter& out) mutable {
    for (std::size_t row = 0; row < rows; ++row) {
      body(arguments, row, out);
    }
  };
}

// Calls `visit(row)` for the rows in which no argument is NULL, and makes the other results NULL.
template <class Visit>
void VisitValidRows(Columns arguments, std::size_t rows, ColumnWriter& out, Visit visit) {
  kernel_internal::ValidRuns runs(arguments, rows, out);
  for (std::size_t begin = 0, run_end = 0; runs.Next(begin, run_end);) {
    for (std::size_t row = begin, end = run_end; row < end; ++row) {
      visit(row);
    }
  }
}

// As EachRow, but only for those rows.
template <class Body>
Kernel EachValidRow(Body body) {
  return [body = std::move(body)](Columns arguments, std::size_t rows, ColumnWriter& out) mutable {
    VisitValidRows(arguments, rows, out, [&](std::size_t row) { body(arguments, row, out); });
  };
}

// For rare work on nested values, where allocating for each row does no harm.
Kernel OverValues(std::function<Value(std::span<const Value>)> body);

Kernel ConstantKernel(Value value);
Kernel CopyKernel();

// Runs `kernel` on the arguments after each has been through its step, if it has one.
Kernel WithSteps(std::vector<std::optional<BoundFunction>> steps, Kernel kernel);

// Runs `kernel` with one more argument, a constant.
Kernel WithLastArgument(const Value& value, const Type& type, Kernel kernel);

// Orders two rows of columns of one type as Value::Compare does.
int CompareRows(const ColumnView& left, std::size_t left_row, const ColumnView& right,
                std::size_t right_row);

inline void SetOptionalText(ColumnWriter& out, std::size_t row, std::optional<Text> text) {
  return text ? out.Set(row, *text) : out.SetNull(row);
}
// Makes `row` an array of these strings.
void SetTextList(ColumnWriter& out, std::size_t row, std::span<const Text> items);

// Remembers what was made from the last text, such as a pattern, which seldom changes between rows.
template <class T>
class LastUsed {
 public:
  template <class Make>
  [[gnu::always_inline]] T& Get(Text key, Make make) {
    if (!value_ || !SameText(key, key_)) [[unlikely]] {
      Replace(key, make);
    }
    return *value_;
  }
  [[gnu::always_inline]] T& Get(Text key) {
    return Get(key, [](Text text) { return T(text); });
  }

 private:
  template <class Make>
  [[gnu::noinline]] void Replace(Text key, Make make) {
    value_.reset();
    value_.emplace(make(key));
    key_ = key;
  }

  std::string key_;
  std::optional<T> value_;
};

}  // namespace skep
