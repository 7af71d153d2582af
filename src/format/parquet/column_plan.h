// How the values of a declared column come from those in one file.
#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "format/format.h"
#include "format/parquet/leaf.h"
#include "format/parquet/shape.h"

namespace skep::parquet {

// A tree that follows the declared type. Its kernels keep state, so a plan serves one thread.
struct ColumnPlan {
  Type declared;
  const Shape* shape = nullptr;  // Null if the file lacks it, which makes every value NULL.
  Type stored;                   // What is decoded from the file: only the members that are needed.
  bool verbatim = false;         // Whether the stored values are the declared ones, bit for bit.

  // One for each member of `stored`. A struct has the declared fields that the file has; if there
  // are none, one of the file's own is read to learn which structs are NULL.
  std::vector<ColumnPlan> members;
  std::vector<std::optional<std::size_t>> member_of_field;  // For each member of `declared`.

  // Of a leaf.
  Leaf leaf;
  std::vector<Step> steps;  // From `stored` to `declared`.
};

// Matches a table's columns to a file's.
class Planner {
 public:
  // The arguments must outlive it and its plans.
  Planner(const FileSchema& schema, const thrift::FileMetaData& footer, const Shape& root,
          const std::string& path, ScanLosses& losses);

  // Throws if the file's column cannot be read as the declared type.
  // `used` is as in ReadOptions::used_fields.
  ColumnPlan Plan(std::size_t column, const Type* used = nullptr) const;

 private:
  void NoteNewNames(const Shape& shape, const Type& renamed);
  const Shape* FindMember(const Shape& parent, const std::vector<Field>& fields, std::size_t index,
                          bool by_position, const Field& column) const;
  ColumnPlan PlanValue(const Shape* shape, const Type& declared, const Type& used,
                       const Field& column, bool is_map_entry) const;
  void PlanStruct(ColumnPlan& plan, const Type& used, const Field& column, bool is_map_entry) const;
  void PlanLeaf(ColumnPlan& plan, const Field& column) const;
  LossSite SiteOf(const Field& column) const { return {&losses_, &column, &path_}; }
  [[noreturn]] void Refuse(const Field& column, std::string_view found, const Type& declared) const;

  const FileSchema& schema_;
  const thrift::FileMetaData& footer_;
  const Shape& root_;
  const std::string& path_;
  ScanLosses& losses_;
  TimeRules time_rules_;
  bool by_position_;
  std::map<const Shape*, std::string> new_names_;  // Of the fields that have been renamed since.
};

}  // namespace skep::parquet
