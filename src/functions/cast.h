// Hive's casts, and its rules for when they happen unasked.
#pragma once

#include <optional>

#include "functions/function.h"

namespace skep {

// Whether CAST allows it. Nested types convert member by member.
bool CanCast(const Type& from, const Type& to);

// A value that does not convert becomes NULL. The function's name is "cast". Throws kArgumentType
// unless CanCast.
BoundFunction BindCast(const Type& from, const Type& to, const TimeZone& zone);
// For CAST, and for a value that goes into a column, which Hive casts likewise. Its parameter may
// be another type than `from`.
BoundFunction BindWrittenCast(const Type& from, const Type& to, const FunctionContext& context);
Value CastValue(const Value& value, const Type& from, const Type& to, const TimeZone& zone = {});

// DATE and both kinds of TIMESTAMP.
bool IsPointInTime(const Type& type);

// Whether Hive converts without being asked, as it does for a function's argument.
bool IsImplicitCast(const Type& from, const Type& to);

// Each is nullopt if the two types have nothing in common.
std::optional<Type> CommonTypeForComparison(const Type& left, const Type& right);
// For = alone, with no rounding: STRING for two numbers that no one decimal type holds.
std::optional<Type> CommonTypeForEquality(const Type& left, const Type& right);
std::optional<Type> CommonTypeForResult(const Type& left, const Type& right);  // CASE, coalesce
std::optional<Type> CommonTypeForUnion(const Type& left, const Type& right);

}  // namespace skep
