// OpenCSVSerde, set up for files of some syntax. It does not read quotes quite as RFC 4180 does.
#pragma once

#include "format/text/csv_fields.h"
#include "import/csv_records.h"

namespace skep::importing {

class CsvSerde {
 public:
  explicit CsvSerde(const CsvSyntax& syntax);
  CsvSerde(const CsvSerde&) = delete;
  CsvSerde& operator=(const CsvSerde&) = delete;

  Properties SerdeProperties() const;
  // Whether it would find the same cells in a record of one line.
  bool ReadsAlike(const RecordParser& record);

 private:
  text::CsvMarks marks_;
  text::CsvFields fields_;
};

}  // namespace skep::importing
