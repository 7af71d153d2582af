// Making nested values, and looking into them.
#include <numeric>

#include <fmt/format.h>

#include "base/strings.h"
#include "functions/cast.h"
#include "functions/families.h"

namespace skep {
namespace {

using enum TypeKind;

// Hive makes the elements strings when nothing says what they are.
Type ElementType(const FunctionCall& call, std::size_t first, std::size_t step) {
  const Type type = CommonResultType(call, first, step);
  return type.kind() == kVoid ? kString : type;
}

BoundFunction BindArray(const FunctionCall& call) {
  const Type element = ElementType(call, 0, 1);
  return Bound(call, std::vector(call.arguments.size(), element), Type::Array(element),
               EachRow([](Columns arguments, std::size_t row, ColumnWriter& out) {
                 std::size_t next = out.SetList(row, arguments.size());
                 for (const ColumnView& argument : arguments) {
                   out.child(0).SetFrom(next++, argument, row);
                 }
               }));
}

BoundFunction BindMap(const FunctionCall& call) {
  if (call.arguments.size() % 2 != 0) {
    ThrowInvalidArgument(call.name, "every key needs a value");
  }
  const Type key = ElementType(call, 0, 2);
  const Type value = ElementType(call, 1, 2);
  RequireType(call, 0, !key.IsNested(), "of a primitive type");
  std::vector<Type> parameters;
  while (parameters.size() < call.arguments.size()) {
    parameters.insert(parameters.end(), {key, value});
  }
  // A repeated key keeps its first place and takes its last value.
  auto build = [kept = std::vector<std::size_t>()](Columns arguments, std::size_t row,
                                                   ColumnWriter& out) mutable {
    kept.clear();
    for (std::size_t i = 0; i < arguments.size(); i += 2) {
      const auto same = std::ranges::find_if(kept, [&](std::size_t other) {
        return CompareRows(arguments[i], row, arguments[other], row) == 0;
      });
      (same != kept.end() ? *same : kept.emplace_back()) = i;
    }
    std::size_t next = out.SetList(row, kept.size());
    for (const std::size_t i : kept) {
      out.child(0).child(0).SetFrom(next, arguments[i], row);
      out.child(0).child(1).SetFrom(next++, arguments[i + 1], row);
    }
  };
  return Bound(call, std::move(parameters), Type::Map(key, value), EachRow(std::move(build)));
}

BoundFunction BindStruct(const FunctionCall& call, bool named) {
  const std::size_t step = named ? 2 : 1;
  RequireCount(call, step, kAnyNumber);
  if (call.arguments.size() % step != 0) {
    ThrowInvalidArgument(call.name, "every name needs a value");
  }
  std::vector<Field> fields;
  for (std::size_t i = step - 1; i < call.arguments.size(); i += step) {
    const Value name =
        named ? RequireConstant(call, i - 1, kString) : Value::String(fmt::format("col{}", i + 1));
    if (name.is_null()) {
      ThrowInvalidArgument(call.name, "a field's name cannot be NULL");
    }
    fields.push_back({ToLower(name.string()), TypeOf(call, i)});
  }
  return Bound(call, ArgumentTypes(call), Type::Struct(std::move(fields)),
               EachRow([step](Columns arguments, std::size_t row, ColumnWriter& out) {
                 for (std::size_t i = step - 1; i < arguments.size(); i += step) {
                   out.child(i / step).SetFrom(row, arguments[i], row);
                 }
               }));
}

BoundFunction BindUnion(const FunctionCall& call) {
  RequireCount(call, 2, std::numeric_limits<std::int8_t>::max());
  std::vector<Type> parameters = ArgumentTypes(call);
  parameters[0] = Accept(call, 0, kInt);
  return Bound(call, parameters, Type::Union({parameters.begin() + 1, parameters.end()}),
               EachRow([](Columns arguments, std::size_t row, ColumnWriter& out) {
                 if (arguments[0].IsNull(row)) {
                   return out.SetNull(row);
                 }
                 const auto tag = arguments[0].Get<std::int32_t>(row);
                 if (tag < 0 || tag >= std::ssize(arguments) - 1) {
                   ThrowInvalidArgument("create_union", fmt::format("no value has tag {}", tag));
                 }
                 out.child(0).SetInteger(row, tag);
                 for (std::size_t i = 1; i < arguments.size(); ++i) {
                   std::cmp_equal(i, tag + 1) ? out.child(i).SetFrom(row, arguments[i], row)
                                              : out.child(i).SetNull(row);
                 }
               }));
}

BoundFunction BindExtractUnion(const FunctionCall& call) {
  RequireCount(call, 1, 2);
  const Type& type = TypeOf(call, 0);
  RequireType(call, 0, type.kind() == kUnion, "a union");
  if (call.arguments.size() == 2) {
    const Value tag = RequireConstant(call, 1, kInt);
    if (tag.is_null() || tag.int64() < 0 || tag.int64() + 1 >= std::ssize(type.children())) {
      ThrowInvalidArgument(call.name, "the union has no such tag");
    }
    const BoundFunction field = BindFieldAccess(type, tag.int64() + 1);
    return Bound(call, {type, kInt}, field.result, field.kernel);
  }
  return Bound(call, {type}, Type::Struct({type.children().begin() + 1, type.children().end()}),
               EachValidRow([](Columns arguments, std::size_t row, ColumnWriter& out) {
                 for (std::size_t i = 1; i < arguments[0].children.size(); ++i) {
                   out.child(i - 1).SetFrom(row, arguments[0].children[i], row);
                 }
               }));
}

constexpr std::size_t kAbsent = SIZE_MAX;

// The row of `elements`, within `entry`, that equals row `row` of `wanted`, which is not NULL.
[[gnu::always_inline]] inline std::size_t FindElement(const ColumnView& elements, ListEntry entry,
                                                      const ColumnView& wanted, std::size_t row) {
  const auto find = [&](auto is_wanted) {
    for (std::size_t i = entry.offset; i < entry.offset + entry.length; ++i) {
      if (!elements.IsNull(i) && is_wanted(i)) {
        return i;
      }
    }
    return kAbsent;
  };
  if (elements.type.physical() == Physical::kString) {
    const auto text = wanted.Get<StringRef>(row);
    return find([&](std::size_t i) { return elements.Get<StringRef>(i) == text; });
  }
  return find([&](std::size_t i) { return CompareRows(elements, i, wanted, row) == 0; });
}

// The type in which to compare argument 2 with the members of argument 1.
Type SearchType(const FunctionCall& call, const Type& member) {
  const std::optional<Type> common = CommonTypeForEquality(member, TypeOf(call, 1));
  if (!common) {
    ThrowArgumentType(call, 1, member.ToString());
  }
  return *common;
}

BoundFunction BindIndex(const FunctionCall& call) {
  RequireCount(call, 2, 2);
  const Type& type = TypeOf(call, 0);
  if (type.kind() == kMap) {
    const Type key = IsImplicitCast(TypeOf(call, 1), type.map_key()) && type.map_key().IsText()
                         ? kString
                         : SearchType(call, type.map_key());
    return Bound(call, {Type::Map(key, type.map_value()), key}, type.map_value(),
                 EachValidRow([](Columns arguments, std::size_t row, ColumnWriter& out) {
                   const std::vector<ColumnView>& sides = arguments[0].children[0].children;
                   const std::size_t found =
                       FindElement(sides[0], arguments[0].Get<ListEntry>(row), arguments[1], row);
                   found != kAbsent ? out.SetFrom(row, sides[1], found) : out.SetNull(row);
                 }));
  }
  RequireType(call, 0, type.kind() == kArray, "an array or a map");
  return Bound(call, {type, Accept(call, 1, kBigInt)}, type.element(),
               EachValidRow([](Columns arguments, std::size_t row, ColumnWriter& out) {
                 const auto entry = arguments[0].Get<ListEntry>(row);
                 const auto index = arguments[1].Get<std::uint64_t>(row);
                 index < entry.length
                     ? out.SetFrom(row, arguments[0].children[0], entry.offset + index)
                     : out.SetNull(row);
               }));
}

BoundFunction BindSize(const FunctionCall& call) {
  RequireCount(call, 1, 1);
  const Type& type = TypeOf(call, 0);
  RequireType(call, 0, type.physical() == Physical::kList || type.kind() == kVoid,
              "an array or a map");
  return Bound(
      call, {type}, kInt, EachRow([](Columns arguments, std::size_t row, ColumnWriter& out) {
        const ColumnView& list = arguments[0];
        out.Set(row,
                list.IsNull(row) ? -1 : static_cast<std::int32_t>(list.Get<ListEntry>(row).length));
      }));
}

BoundFunction BindContains(const FunctionCall& call) {
  RequireCount(call, 2, 2);
  const Type element = SearchType(call, AcceptNested(call, 0, kArray).element());
  return Bound(call, {Type::Array(element), element}, kBoolean,
               EachRow([](Columns arguments, std::size_t row, ColumnWriter& out) {
                 const ColumnView& list = arguments[0];
                 out.Set(row, !list.IsNull(row) && !arguments[1].IsNull(row) &&
                                  FindElement(list.children[0], list.Get<ListEntry>(row),
                                              arguments[1], row) != kAbsent);
               }));
}

// An array of one field of each struct in a list.
Kernel FieldOfEach(std::size_t index) {
  return EachValidRow([index](Columns arguments, std::size_t row, ColumnWriter& out) {
    const auto entry = arguments[0].Get<ListEntry>(row);
    const ColumnView& structs = arguments[0].children[0];
    const std::size_t first = out.SetList(row, entry.length);
    for (std::size_t i = 0; i < entry.length; ++i) {
      structs.IsNull(entry.offset + i)
          ? out.child(0).SetNull(first + i)
          : out.child(0).SetFrom(first + i, structs.children[index], entry.offset + i);
    }
  });
}

Binder MapSide(std::size_t side) {
  return [side](const FunctionCall& call) {
    RequireCount(call, 1, 1);
    const Type map = AcceptNested(call, 0, kMap);
    // A NULL map has no keys and no values.
    const auto copy = [side](Columns arguments, std::size_t row, ColumnWriter& out) {
      const auto entry = arguments[0].IsNull(row) ? ListEntry{} : arguments[0].Get<ListEntry>(row);
      const std::size_t first = out.SetList(row, entry.length);
      for (std::size_t i = 0; i < entry.length; ++i) {
        out.child(0).SetFrom(first + i, arguments[0].children[0].children[side], entry.offset + i);
      }
    };
    return Bound(call, {map}, Type::Array(map.element().children()[side].type), EachRow(copy));
  };
}

// Sorts by these fields of the elements, or by the elements themselves if there are none.
Kernel SortKernel(std::vector<std::size_t> fields, int direction) {
  return EachValidRow([fields = std::move(fields), direction, order = std::vector<std::size_t>()](
                          Columns arguments, std::size_t row, ColumnWriter& out) mutable {
    const auto entry = arguments[0].Get<ListEntry>(row);
    const ColumnView& elements = arguments[0].children[0];
    order.resize(entry.length);
    std::iota(order.begin(), order.end(), entry.offset);
    std::ranges::sort(order, [&](std::size_t a, std::size_t b) {
      int result = fields.empty() ? CompareRows(elements, a, elements, b) : 0;
      for (std::size_t i = 0; i < fields.size() && result == 0; ++i) {
        result = CompareRows(elements.children[fields[i]], a, elements.children[fields[i]], b);
      }
      return result != 0 ? direction * result < 0 : a < b;
    });
    std::size_t next = out.SetList(row, entry.length);
    for (const std::size_t element : order) {
      out.child(0).SetFrom(next++, elements, element);
    }
  });
}

BoundFunction BindSort(const FunctionCall& call) {
  RequireCount(call, 1, 1);
  const Type array = AcceptNested(call, 0, kArray);
  return Bound(call, {array}, array, SortKernel({}, 1));
}

BoundFunction BindSortBy(const FunctionCall& call) {
  RequireCount(call, 2, kAnyNumber);
  const Type array = AcceptNested(call, 0, kArray);
  RequireType(call, 0, array.element().kind() == kStruct, "an array of structs");
  const std::vector<Field>& known = array.element().children();
  std::vector<std::size_t> fields;
  int direction = 1;
  for (std::size_t i = 1; i < call.arguments.size(); ++i) {
    const Value value = RequireConstant(call, i, kString);
    const std::string name = value.is_null() ? "null" : ToLower(value.string());
    const auto found = std::ranges::find_if(
        known, [&](const Field& field) { return EqualsIgnoreCase(field.name, name); });
    if (i > 1 && i + 1 == call.arguments.size() && (name == "asc" || name == "desc")) {
      direction = name == "asc" ? 1 : -1;
    } else if (found != known.end()) {
      fields.push_back(found - known.begin());
    } else {
      ThrowInvalidArgument(call.name, fmt::format("the structs have no field '{}'", name));
    }
  }
  return Bound(call, ArgumentTypes(call), array, SortKernel(std::move(fields), direction));
}

}  // namespace

BoundFunction BindFieldAccess(const Type& type, std::size_t index) {
  const bool of_each = type.kind() == kArray;
  const Field& field = (of_each ? type.element() : type).children().at(index);
  BoundFunction access{"." + field.name, {type}, of_each ? Type::Array(field.type) : field.type};
  access.kernel =
      of_each ? FieldOfEach(index)
              : EachValidRow([index](Columns arguments, std::size_t row, ColumnWriter& out) {
                  out.SetFrom(row, arguments[0].children[index], row);
                });
  access.field = of_each ? std::nullopt : std::optional(index);
  return access;
}

void AddCollections(Family family) {
  family.Scalar("array", "array(a, ...)", "An array of the arguments.", BindArray);
  family.Scalar("map", "map(key, value, ...)", "A map of the pairs of arguments.", BindMap);
  family.Scalar("struct", "struct(a, ...)", "A struct with the fields col1, col2 and so on.",
                [](const FunctionCall& call) { return BindStruct(call, false); });
  family.Scalar("named_struct", "named_struct(name, value, ...)", "A struct with these fields.",
                [](const FunctionCall& call) { return BindStruct(call, true); });
  family.Scalar("create_union", "create_union(tag, a, ...)",
                "A union that holds the value which the tag picks, from 0.", BindUnion);
  family.Scalar("extract_union", "extract_union(union[, tag])",
                "The value for one tag, or a struct with a field for each.", BindExtractUnion);
  family.Scalar("index", "a[i]", "An array's element, from 0, or a map's value. NULL if absent.",
                BindIndex);
  family.Scalar("size", "size(a)", "The number of items in an array or map, or -1 for NULL.",
                BindSize);
  family.Scalar("array_contains", "array_contains(array, value)",
                "Whether the array has the value. Never NULL.", BindContains);
  family.Scalar("map_keys", "map_keys(map)", "An array of the keys. Empty for NULL.", MapSide(0));
  family.Scalar("map_values", "map_values(map)", "An array of the values. Empty for NULL.",
                MapSide(1));
  family.Scalar("sort_array", "sort_array(array)", "The array in rising order.", BindSort);
  family.Scalar("sort_array_by", "sort_array_by(array, field, ...[, 'ASC' or 'DESC'])",
                "An array of structs in order of the named fields.", BindSortBy);
}

}  // namespace skep
