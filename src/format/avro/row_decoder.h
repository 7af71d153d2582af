// Carries out a plan, which takes rows from a block to their columns.
#pragma once

#include <cstddef>
#include <span>

#include "format/avro/binary.h"
#include "format/avro/read_plan.h"

namespace skep::avro {

// Used by one thread.
class RowDecoder {
 public:
  // `schema` must outlive it.
  RowDecoder(Step plan, const FileSchema& schema) : plan_(std::move(plan)), schema_(schema) {}

  // Takes a column for each of the projection's.
  void StartBatch(std::span<ColumnWriter* const> columns);
  // Throws Damage.
  void Read(Decoder& in, std::size_t row);
  // The columns are complete only after this.
  void FinishBatch();

 private:
  void Run(Step& step, Decoder& in, std::size_t row);
  void RunMembers(Step& step, Decoder& in, std::size_t row);
  void RunRare(Step& step, Decoder& in, std::size_t row);
  void ReadList(Step& step, Decoder& in, std::size_t row);
  void ReadDecimal(Step& step, Decoder& in, std::size_t row);
  void ReadTimestamp(Step& step, Decoder& in, std::size_t row);
  void Lose(Step& step, std::size_t row, const std::string& sample, const Type& remedy);

  Step plan_;
  const FileSchema& schema_;
};

}  // namespace skep::avro
