// Table functions that spread nested values, or their arguments, over rows.
#include <fmt/format.h>

#include "functions/families.h"

namespace skep {
namespace {

using enum TypeKind;

Type Rows(std::vector<Field> columns) {
  return Type::Array(Type::Struct(std::move(columns)));
}

BoundFunction BindExplode(const FunctionCall& call, bool numbered) {
  RequireCount(call, 1, 1);
  const Type& list = TypeOf(call, 0);
  const bool is_map = list.kind() == kMap;
  RequireType(call, 0, list.physical() == Physical::kList, "an array or a map");
  if (is_map && !numbered) {
    return Bound(call, {list}, Type::Array(list.element()), CopyKernel(), Form::kIdentity);
  }
  std::vector<Field> columns;
  if (numbered) {
    columns.push_back({"pos", kInt});
  }
  if (is_map) {
    columns.push_back({"key", list.map_key()});
  }
  columns.push_back({numbered ? "val" : "col", is_map ? list.map_value() : list.element()});
  const auto spread = [is_map, numbered](Columns arguments, std::size_t row, ColumnWriter& out) {
    const auto entry = arguments[0].Get<ListEntry>(row);
    const Columns sources = is_map ? arguments[0].children[0].children : arguments[0].children;
    const std::size_t first = out.SetList(row, entry.length);
    for (std::size_t i = 0; i < entry.length; ++i) {
      std::size_t column = 0;
      if (numbered) {
        out.child(0).child(column++).Set(first + i, static_cast<std::int32_t>(i));
      }
      for (const ColumnView& source : sources) {
        out.child(0).child(column++).SetFrom(first + i, source, entry.offset + i);
      }
    }
  };
  BoundFunction function = Bound(call, {list}, Rows(std::move(columns)), EachValidRow(spread));
  function.wraps_elements = !numbered;
  return function;
}

BoundFunction BindInline(const FunctionCall& call) {
  RequireCount(call, 1, 1);
  const Type& type = TypeOf(call, 0);
  RequireType(call, 0, type.kind() == kArray && type.element().kind() == kStruct,
              "an array of structs");
  return Bound(call, {type}, type, CopyKernel(), Form::kIdentity);
}

BoundFunction BindStack(const FunctionCall& call) {
  RequireCount(call, 2, kAnyNumber);
  const Value count = RequireConstant(call, 0, kInt);
  if (count.is_null() || count.int64() < 1) {
    ThrowInvalidArgument(call.name, "the number of rows must be positive");
  }
  const auto height = static_cast<std::size_t>(count.int64());
  const std::size_t width = (call.arguments.size() - 1 + height - 1) / height;
  std::vector<Field> columns;
  columns.reserve(width);
  for (std::size_t column = 0; column < width; ++column) {
    columns.push_back({fmt::format("col{}", column), CommonResultType(call, 1 + column, width)});
  }
  std::vector<Type> parameters = {kInt};
  for (std::size_t i = 1; i < call.arguments.size(); ++i) {
    parameters.push_back(columns[(i - 1) % width].type);
  }
  return Bound(call, std::move(parameters), Rows(std::move(columns)),
               EachRow([height, width](Columns arguments, std::size_t row, ColumnWriter& out) {
                 const std::size_t first = out.SetList(row, height);
                 for (std::size_t cell = 0; cell < height * width; ++cell) {
                   ColumnWriter& column = out.child(0).child(cell % width);
                   cell + 1 < arguments.size()
                       ? column.SetFrom(first + cell / width, arguments[cell + 1], row)
                       : column.SetNull(first + cell / width);
                 }
               }));
}

BoundFunction BindReplicate(const FunctionCall& call) {
  RequireCount(call, 2, kAnyNumber);
  std::vector<Type> parameters = ArgumentTypes(call);
  parameters[0] = Accept(call, 0, kBigInt);
  std::vector<Field> columns;
  columns.reserve(parameters.size());
  for (const Type& type : parameters) {
    columns.push_back({fmt::format("col{}", columns.size()), type});
  }
  const auto repeat = [](Columns arguments, std::size_t row, ColumnWriter& out) {
    constexpr std::int64_t kMostCopies = 10'000'000;
    const std::int64_t copies =
        arguments[0].IsNull(row) ? 0
                                 : std::max<std::int64_t>(arguments[0].Get<std::int64_t>(row), 0);
    if (copies > kMostCopies) {
      ThrowInvalidArgument("replicate_rows",
                           fmt::format("it makes at most {} copies", kMostCopies));
    }
    const std::size_t first = out.SetList(row, copies);
    for (std::size_t copy = first; copy < first + copies; ++copy) {
      for (std::size_t i = 0; i < arguments.size(); ++i) {
        out.child(0).child(i).SetFrom(copy, arguments[i], row);
      }
    }
  };
  return Bound(call, std::move(parameters), Rows(std::move(columns)), EachRow(repeat));
}

}  // namespace

void AddGenerators(Family family) {
  family.Table("explode", "explode(array or map)", "A row for each element or entry.",
               [](const FunctionCall& call) { return BindExplode(call, false); });
  family.Table("posexplode", "posexplode(array or map)",
               "A row for each element or entry, with its place from 0.",
               [](const FunctionCall& call) { return BindExplode(call, true); });
  family.Table("inline", "inline(array of structs)", "A row for each struct.", BindInline);
  family.Table("replicate_rows", "replicate_rows(n, a, ...)", "n rows, each of all the arguments.",
               BindReplicate);
  family.Table("stack", "stack(n, a, ...)", "Splits the values into n rows, in order.", BindStack);
}

}  // namespace skep
