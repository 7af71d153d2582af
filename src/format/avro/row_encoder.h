// Turns rows into Avro's binary encoding.
#pragma once

#include <atomic>
#include <cstdint>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "format/avro/schema.h"
#include "format/format.h"

namespace skep::avro {

// Safe to share between threads.
class RowEncoder {
 public:
  // `row` is the schema that WrittenSchema gives for `schema`.
  RowEncoder(SchemaPtr row, const FileSchema& schema);

  // Throws kInvalid for a value that the schema does not allow.
  void Append(std::string& out, const Batch& batch, std::size_t row) const;
  // As FileWriter::Report.
  void Report(Warnings& warnings) const;

 private:
  // How the values of one column, or of a part of it, are written.
  struct Form {
    const Schema* type = nullptr;  // If it lies in a union, the branch.
    int branch = -1;               // These two are -1 if there is no such branch.
    int null_branch = -1;
    std::int64_t nanos_per_unit = 0;
    std::size_t column = 0;
    std::string name;  // With those of the structs around it.
    std::unordered_map<std::string_view, int> symbols;
    std::vector<Form> members;  // A UNIONTYPE's are its alternatives.
  };

  enum Misfit : std::uint8_t { kFineTime = 1, kInvalidText = 2, kNullAlternative = 4 };

  static Form FormOf(const Schema& type, const Type& declared, std::size_t column,
                     const std::string& name);
  void AppendValue(std::string& out, const Form& form, const ColumnView& values,
                   std::size_t row) const;
  void AppendAlternative(std::string& out, const Form& form, const ColumnView& values,
                         std::size_t row) const;
  void AppendNull(std::string& out, const Form& form) const;
  void AppendTime(std::string& out, const Form& form, Int128 nanos) const;
  void AppendText(std::string& out, const Form& form, std::string_view text) const;
  void AppendFixed(std::string& out, const Form& form, const ColumnView& values,
                   std::size_t row) const;
  void AppendList(std::string& out, const Form& form, const ColumnView& values,
                  std::size_t row) const;
  [[noreturn]] void Refuse(const Form& form, std::string_view value) const;

  const SchemaPtr row_;
  const std::string table_;
  std::vector<Form> columns_;
  mutable std::vector<std::atomic<std::uint8_t>> misfits_;  // For each column.
};

}  // namespace skep::avro
