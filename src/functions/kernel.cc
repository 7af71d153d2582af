#include "functions/kernel.h"

#include <bit>
#include <cmath>
#include <deque>

#include "base/transformed.h"
#include "skep/error.h"

namespace skep {
namespace kernel_internal {
namespace {

template <class Visit>
void VisitWidth(std::size_t width, Visit visit) {
  switch (width) {
    case 1:
      return visit(std::int8_t{});
    case 2:
      return visit(std::int16_t{});
    case 4:
      return visit(std::int32_t{});
    case 8:
      return visit(std::int64_t{});
    default:
      return visit(Int128{});
  }
}

template <class From, class To>
void Copy(const ColumnView& column, std::size_t rows, std::byte* __restrict out) {
  const std::byte* const data = column.data;
  const std::uint32_t* const selection = column.selection;
  const auto store = [out](std::size_t row, To value) {
    std::memcpy(out + row * sizeof(To), &value, sizeof(To));
  };
  if (column.constant) {
    const From value = Load<From>(data, 0);
    for (std::size_t row = 0; row < rows; ++row) {
      store(row, static_cast<To>(value));
    }
  } else if (selection == nullptr) {
    for (std::size_t row = 0; row < rows; ++row) {
      store(row, static_cast<To>(Load<From>(data, row)));
    }
  } else {
    for (std::size_t row = 0; row < rows; ++row) {
      store(row, static_cast<To>(Load<From>(data, selection[row])));
    }
  }
}

void Convert(const ColumnView& column, std::size_t rows, std::size_t from_width,
             std::size_t to_width, std::byte* out) {
  VisitWidth(from_width, [&]<class From>(From) {
    VisitWidth(to_width, [&]<class To>(To) { Copy<From, To>(column, rows, out); });
  });
}

}  // namespace

const std::byte* Flatten(const ColumnView& column, std::size_t rows, std::size_t width,
                         Scratch& scratch) {
  const std::size_t own_width = WidthOf(column.type.physical());
  Check(rows <= kBatchRows && own_width <= width, "a kernel's argument fits its buffer");
  if (column.selection == nullptr && own_width == width) {
    return column.data;
  }
  Convert(column, rows, own_width, width, scratch.bytes);
  return scratch.bytes;
}

void Narrow(const std::byte* values, std::size_t rows, std::size_t width, ColumnWriter& out) {
  Convert({.data = values}, rows, width, WidthOf(out.type().physical()), out.data());
}

ValidRuns::ValidRuns(Columns arguments, std::size_t rows, ColumnWriter& out)
    : rows_(rows), out_(out) {
  Check(rows <= kBatchRows, "a kernel gets at most one batch");
  valid_.fill(~std::uint64_t{0});
  for (const ColumnView& column : arguments) {
    if (column.validity == nullptr) {
      continue;
    }
    if (column.selection == nullptr) {
      for (std::size_t word = 0; word * 64 < rows; ++word) {
        valid_[word] &= column.validity[word];
      }
    } else {
      for (std::size_t row = 0; row < rows; ++row) {
        valid_[row / 64] &= ~(std::uint64_t{column.IsNull(row)} << (row % 64));
      }
    }
  }
}

std::size_t ValidRuns::Find(std::size_t from, bool valid) const {
  for (; from < rows_; from = (from | 63U) + 1) {
    const std::uint64_t word = valid ? valid_[from / 64] : ~valid_[from / 64];
    if (const std::uint64_t rest = word >> (from % 64); rest != 0) {
      return std::min(rows_, from + std::countr_zero(rest));
    }
  }
  return rows_;
}

bool ValidRuns::Next(std::size_t& begin, std::size_t& end) {
  begin = Find(next_, true);
  for (; next_ < begin; ++next_) {
    out_.SetNull(next_);
  }
  end = next_ = Find(begin, false);
  return begin < end;
}

}  // namespace kernel_internal

Kernel OverValues(std::function<Value(std::span<const Value>)> body) {
  return EachRow([body = std::move(body)](Columns arguments, std::size_t row, ColumnWriter& out) {
    const auto value_of = [row](const ColumnView& argument) { return argument.GetValue(row); };
    out.SetValue(row, body(Transformed(arguments, value_of)));
  });
}

Kernel ConstantKernel(Value value) {
  return EachRow([value = std::move(value)](Columns, std::size_t row, ColumnWriter& out) {
    out.SetValue(row, value);
  });
}

Kernel CopyKernel() {
  return EachRow([](Columns arguments, std::size_t row, ColumnWriter& out) {
    out.SetFrom(row, arguments[0], row);
  });
}

Kernel WithSteps(std::vector<std::optional<BoundFunction>> steps, Kernel kernel) {
  return [steps = std::move(steps), kernel = std::move(kernel)](Columns arguments, std::size_t rows,
                                                                ColumnWriter& out) {
    std::deque<ColumnBuffer> buffers;
    std::vector<ColumnView> columns;
    for (std::size_t i = 0; i < steps.size(); ++i) {
      if (!steps[i]) {
        columns.push_back(arguments[i]);
        continue;
      }
      ColumnBuffer& buffer = buffers.emplace_back(steps[i]->result, rows);
      steps[i]->kernel(arguments.subspan(i, 1), rows, buffer);
      columns.push_back(buffer.View());
    }
    kernel(columns, rows, out);
  };
}

Kernel WithLastArgument(const Value& value, const Type& type, Kernel kernel) {
  static constexpr std::array<std::uint32_t, kBatchRows> kFirstSlot{};
  const auto buffer = std::make_shared<ColumnBuffer>(type, 1);
  buffer->SetValue(0, value);
  return
      [buffer, kernel = std::move(kernel)](Columns arguments, std::size_t rows, ColumnWriter& out) {
        std::vector<ColumnView> columns(arguments.begin(), arguments.end());
        ColumnView& last = columns.emplace_back(buffer->View());
        last.selection = kFirstSlot.data();
        last.constant = true;
        kernel(columns, rows, out);
      };
}

int CompareRows(const ColumnView& left, std::size_t left_row, const ColumnView& right,
                std::size_t right_row) {
  if (left.type.IsNested() || left.IsNull(left_row) || right.IsNull(right_row)) {
    return left.GetValue(left_row).Compare(right.GetValue(right_row));
  }
  return VisitPrimitive(left.type.physical(), [&]<class T>(T) {
    const T a = left.Get<T>(left_row);
    const T b = right.Get<T>(right_row);
    if constexpr (std::is_floating_point_v<T>) {
      if (std::isnan(a) || std::isnan(b)) {
        return static_cast<int>(std::isnan(a)) - static_cast<int>(std::isnan(b));
      }
    }
    return static_cast<int>(b < a) - static_cast<int>(a < b);
  });
}

void SetTextList(ColumnWriter& out, std::size_t row, std::span<const Text> items) {
  std::size_t element = out.SetList(row, items.size());
  ColumnWriter& elements = out.child(0);
  for (const Text item : items) {
    elements.Set(element++, item);
  }
}

}  // namespace skep
