// Between the rows that queries see and those that an Iceberg table's files can hold.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "base/warnings.h"
#include "format/iceberg/schema.h"
#include "settings/settings.h"
#include "types/column_writer.h"

namespace skep::iceberg {

// What a value is to be, given its type and ids. Nullopt leaves it to be decided member by member.
using ValueRule = std::function<std::optional<Value>(const Value&, const Type&, const FieldId&)>;

// Slow, so it is only for the few columns that need it. The members of a NULL are left alone.
void RewriteColumn(const ColumnView& column, std::size_t rows, const FieldId& ids,
                   const ValueRule& rule, ColumnWriter& out);

// The rule that gives the text of each uuid and time.
std::optional<Value> ShowTextForm(const Value& value, const Type& type, const FieldId& ids);

// Checks and converts rows that are to be written. Used by one thread.
//
// A NULL in a required field is an error. So are nanoseconds and text that is not UTF-8, unless
// skep.write.lossy is set: then they are cut off or replaced, with a warning.
class RowConformer {
 public:
  // The arguments must outlive it.
  RowConformer(const std::string& table, const Schema& schema, const Settings& settings,
               Warnings& warnings);

  // Each column has the schema's type, or one that StorableType or ShownType pairs with that. The
  // result is valid until the next call.
  const Batch& Conform(const Batch& batch);
  bool has_lost_values() const { return has_lost_values_; }

 private:
  // Whether some value in those rows must be changed.
  bool Inspect(const ColumnView& column, std::span<const std::uint32_t> rows, const FieldId& ids);
  bool InspectMembers(const ColumnView& column, std::span<const std::uint32_t> rows,
                      const FieldId& ids);
  void NoteLoss(std::string_view what, const std::string& sample, std::string_view outcome);
  std::optional<Value> Mend(const Value& value, const Type& type, const FieldId& ids) const;
  [[noreturn]] void Refuse(std::string_view what, std::string hint = {}) const;

  const std::string& table_;
  const Schema& schema_;
  const bool is_lossy_;
  Warnings& warnings_;
  std::vector<std::uint32_t> every_row_;
  std::vector<std::unique_ptr<ColumnBuffer>> buffers_;
  Batch batch_;
  std::size_t column_ = 0;  // The one that is being looked at.
  bool has_lost_values_ = false;
};

}  // namespace skep::iceberg
