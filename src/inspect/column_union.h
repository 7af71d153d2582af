// The columns of a table that reads files whose columns differ. Does no I/O.
#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "skep/type.h"

namespace skep {

// Columns and struct fields are matched by name, in any case, and keep the order in which they are
// first met. VOID stands for a type that a file leaves open.
class ColumnUnion {
 public:
  // Both throw kColumnMismatch, naming two files and the column, if no type holds the values of
  // both.
  void Add(const std::string& path, const std::vector<Field>& columns);
  void AddByPosition(const std::string& path, const std::vector<Field>& columns);
  // Settles only the types that are still open.
  void FillGaps(const std::vector<Field>& columns);

  // With names in lower case. What is still open is STRING.
  std::vector<Field> Columns() const;

 private:
  struct Member {
    std::string name;
    Type type;  // Of a nested one, only the kind counts.
    // The file that last widened it, and its type there.
    std::string path;
    Type type_in_file;
    std::vector<Member> members;
    std::unordered_map<std::string, std::size_t> places;  // Of a struct's, by name in lower case.
  };

  static void Merge(Member& into, const std::string& full_name, const Type& type,
                    const std::string* path);
  static void MergeMembers(Member& into, const std::string& full_name,
                           const std::vector<Field>& fields, const std::string* path,
                           bool by_position);
  static Type TypeOf(const Member& member);

  Member row_{.type = Type::Struct({})};
};

}  // namespace skep
