// Hive's types, and how the values of each lie in memory.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace skep {

using Int128 = __int128;

// The comments say what a value of each kind holds.
enum class TypeKind : std::uint8_t {
  kVoid,  // The type of a bare NULL.
  kBoolean,
  kTinyInt,
  kSmallInt,
  kInt,
  kBigInt,
  kFloat,
  kDouble,
  kDecimal,  // The unscaled integer: 64 bits up to precision 18, then 128.
  kString,   // Any bytes; usually UTF-8.
  kVarchar,
  kChar,  // Without trailing spaces. They are put back when it is printed or stored.
  kBinary,
  kDate,               // Days since 1970-01-01, proleptic Gregorian.
  kTimestamp,          // Nanoseconds since 1970-01-01 00:00 on a wall clock, with no zone.
  kTimestampLocalTz,   // Nanoseconds since the epoch, shown in the session's zone.
  kIntervalYearMonth,  // Months.
  kIntervalDayTime,    // Nanoseconds.
  kArray,
  kMap,  // A list of (key, value) structs with distinct keys.
  kStruct,
  kUnion,  // A struct of a TINYINT tag, then one field for each alternative.
};

// Such as "decimal".
std::string_view KindName(TypeKind kind);

enum class Physical : std::uint8_t {
  kBool,
  kInt8,
  kInt16,
  kInt32,
  kInt64,
  kInt128,
  kFloat,
  kDouble,
  kString,  // StringRef
  kList,    // ListEntry, with one child column
  kStruct,  // No data of its own, and a child column for each field
};

// Bytes for each row in a column's own data.
std::size_t WidthOf(Physical physical);

struct Field;

// Immutable and cheap to copy.
class Type {
 public:
  static constexpr int kMaxPrecision = 38;
  static constexpr int kMaxNarrowPrecision = 18;
  static constexpr int kMaxCharLength = 255;
  static constexpr int kMaxVarcharLength = 65535;

  Type() = default;
  // For kinds without parameters. Implicit, so that a kind can stand for its type.
  Type(TypeKind kind) : kind_(kind) {}

  // These three throw kInvalid for parameters outside Hive's ranges.
  static Type Decimal(int precision, int scale);
  static Type Varchar(int length);
  static Type Char(int length);
  static Type Array(Type element);
  static Type Map(Type key, Type value);
  static Type Struct(std::vector<Field> fields);
  static Type Union(const std::vector<Type>& alternatives);

  TypeKind kind() const { return kind_; }
  Physical physical() const;
  int precision() const { return size_; }
  int scale() const { return scale_; }
  int length() const { return size_; }

  // The types of the child columns: an array's element, a map's (key, value) struct,
  // a struct's fields, or a union's tag and alternatives. Empty for primitive types.
  const std::vector<Field>& children() const;
  const Type& element() const;  // Of an array, or of a map seen as an array.
  const Type& map_key() const;
  const Type& map_value() const;

  bool IsInteger() const { return kind_ >= TypeKind::kTinyInt && kind_ <= TypeKind::kBigInt; }
  bool IsFloating() const { return kind_ == TypeKind::kFloat || kind_ == TypeKind::kDouble; }
  bool IsNumeric() const { return kind_ >= TypeKind::kTinyInt && kind_ <= TypeKind::kDecimal; }
  bool IsText() const { return kind_ >= TypeKind::kString && kind_ <= TypeKind::kChar; }
  bool IsNested() const { return kind_ >= TypeKind::kArray; }
  bool Holds(TypeKind kind) const;  // Is of that kind, or has a part that is, at any depth.

  // As Hive spells it, such as "map<string,decimal(10,2)>".
  std::string ToString() const;

  // Field names count, whatever their case.
  bool operator==(const Type& other) const;

 private:
  Type(TypeKind kind, std::vector<Field> children);

  TypeKind kind_ = TypeKind::kVoid;
  std::uint8_t scale_ = 0;
  std::uint16_t size_ = 0;
  std::shared_ptr<const std::vector<Field>> children_;
};

// A struct's field, or a table's or result's column.
struct Field {
  std::string name;
  Type type;
  std::string comment;

  bool operator==(const Field&) const = default;
};

}  // namespace skep
