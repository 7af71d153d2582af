// Which of a file's columns supplies each of the table's. Decided for each file.
#pragma once

#include <cstddef>
#include <cstdint>
#include <list>
#include <optional>
#include <string>
#include <vector>

#include <orc/Type.hh>

#include "format/format.h"
#include "format/orc/options.h"

namespace skep::orc_format {

struct ColumnPlan {
  Type type;                          // As declared.
  const orc::Type* source = nullptr;  // Null if the file lacks the column.
  Type stored;                        // The type that the source is decoded as.
  std::size_t slot = 0;  // The source's place among those of its siblings that are read.
  // An array's element, a map's key and value, a struct's fields or a union's alternatives.
  std::vector<ColumnPlan> children;
  // If several of the file's names match the declared one: the source's, and another.
  std::optional<std::pair<std::string, std::string>> twins;
};

class FilePlan {
 public:
  // `root` and `stored` are the file's columns as the library and as Skep see them. Throws if the
  // file is of the wrong kind for `options`, or a projected column cannot be converted.
  FilePlan(const orc::Type& root, const std::vector<Field>& stored, const ReadOptions& options,
           const ReadChoices& choices, const std::string& path);

  // Both take an index as ReadOptions does. Members and slots are planned only if it is projected.
  const ColumnPlan& column(std::size_t index) const { return columns_.at(index); }
  bool IsInsideRow(std::size_t index) const { return row_ != nullptr && index < data_columns_; }

  // An event file's `row`, or null, and its slot.
  const orc::Type* row() const { return row_; }
  std::size_t row_slot() const { return row_slot_; }

  // The ids of the file's columns that the projection needs.
  const std::list<std::uint64_t>& included() const { return included_; }
  // The scale at which to decode every decimal that has none of its own, if any is read.
  std::optional<int> unsized_decimal_scale() const { return unsized_decimal_scale_; }

 private:
  std::vector<ColumnPlan> MatchFields(const std::vector<Field>& declared, const orc::Type& source,
                                      const std::vector<Field>& stored, int level) const;
  // `used` is as in ReadOptions::used_fields.
  void PlanMembers(ColumnPlan& plan, const Type& used, const std::string& name, int level);
  void SetDecimalScale(ColumnPlan& plan) const;

  std::string path_;
  int positional_levels_;
  bool has_ids_;
  std::size_t data_columns_;
  std::vector<ColumnPlan> columns_;
  const orc::Type* row_ = nullptr;
  std::size_t row_slot_ = 0;
  std::list<std::uint64_t> included_;
  std::optional<int> unsized_decimal_scale_;
};

// Throws if a table with these columns would find the file's rows hidden inside events.
void RefuseEventFile(const std::vector<Field>& stored, const std::vector<Field>& declared,
                     const std::string& path);

}  // namespace skep::orc_format
