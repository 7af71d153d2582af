// Schema resolution: how the declared columns come from the values in one file.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "format/avro/container.h"
#include "format/avro/time_rules.h"
#include "format/format.h"
#include "format/scan_losses.h"
#include "functions/function.h"
#include "types/column_writer.h"

namespace skep::avro {

// Values of a stored type, which wait to be converted to the declared one a batch at a time.
struct Conversion {
  Conversion(const Type& stored, Kernel convert)
      : values(stored, kBatchRows), kernel(std::move(convert)) {}

  ColumnBuffer values;
  std::vector<std::size_t> rows;  // Where each belongs.
  Kernel kernel;
};

// What to do with one value of the file. Steps form a tree in the file's order. They keep state, so
// a plan serves one thread.
struct Step {
  enum class Action : std::uint8_t {
    kSkip,
    kSkipNumber,
    kSkipBytes,
    kNull,  // Skips the value too.
    kBoolean,
    kInt,
    kLong,
    kFloat,
    kDouble,
    kBytes,
    kFixed,
    kFittedText,
    kEnum,
    kDecimal,
    kHybridDate,
    kTimestamp,
    kConvert,      // Its member reads a value for `conversion`.
    kRecord,       // Runs each member.
    kList,         // Runs its member for each item of an array or map.
    kBranch,       // Runs the member for the branch that a union takes.
    kAlternative,  // Its member reads one alternative of a UNIONTYPE.
    kDefault,      // Its member reads `text` in place of the file.
    kRefuse,       // Throws `text`.
  };

  static constexpr int kParentsColumn = -1;

  Action action = Action::kSkip;
  int null_branch = -1;  // 0 or 1 if the value lies in a union of just itself and null.
  // The child of its parent's column that it fills. For the row's members, an index into the
  // projection.
  int column = kParentsColumn;
  ColumnWriter* out = nullptr;  // That column, during a batch. Null if the value is skipped.
  const Schema* type = nullptr;
  std::vector<Step> members;

  Int128 bound = 0;  // A decimal's least magnitude that is too large, or a timestamp's unit.
  std::unique_ptr<TimestampClock> clock;
  std::unique_ptr<Conversion> conversion;
  std::string text;
  LossSite site{};
  bool has_lost = false;  // Whether `site` has been told.

  bool skips() const { return action < Action::kNull; }
};

// The step that reads a row. Throws kColumnMismatch if a column cannot be read as its type.
// `table_schema` is the table's own, or null. The arguments must outlive the result.
Step PlanRow(const ReadOptions& options, const Schema* table_schema, const Header& header,
             const std::string& path, ScanLosses& losses);

[[noreturn]] void ThrowMismatch(const std::string& message);

}  // namespace skep::avro
