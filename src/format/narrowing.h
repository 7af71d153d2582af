// Reading stored values as another type: which types hold them, and what is lost where one does
// not.
#pragma once

#include <optional>
#include <vector>

#include "format/scan_losses.h"
#include "functions/function.h"

namespace skep {

// Whether every value of one type is kept by the other. Struct fields are paired by position.
bool HoldsEveryValue(const Type& wide, const Type& narrow);

// The primitive type in which to read the values of two others. It holds them all, except that
// DOUBLE, which is for any number beside a floating one, keeps only 15 digits or so.
std::optional<Type> WiderStoredType(const Type& left, const Type& right);

// Whether stored values of a primitive type can be read as the declared one.
bool CanReadAs(const Type& stored, const Type& declared);

// As CAST, except that a number that is too large for an integer type is NULL, and does not wrap.
Kernel StoredConversion(const Type& stored, const Type& declared, const TimeZone& zone);

// `convert`, which also tells `site` of the values that it turns into NULL or changes. For nested
// types it must do as CAST does.
Kernel NotingLosses(Kernel convert, const Type& stored, const Type& declared, const TimeZone& zone,
                    LossSite site);

// Judges primitive values that have been converted, by converting them back. Used by one thread.
class RoundTrip {
 public:
  static bool Exists(const Type& stored, const Type& declared);

  RoundTrip(const Type& stored, const Type& declared, const TimeZone& zone);

  // The rows whose value is NULL in `shown` alone, or is another there. At most kBatchRows.
  std::vector<std::size_t> LostRows(const ColumnView& stored, const ColumnView& shown,
                                    std::size_t rows);

 private:
  BoundFunction before_;
  BoundFunction after_;
  bool parses_numbers_;
};

}  // namespace skep
