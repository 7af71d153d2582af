// Converting a whole table to Iceberg.
//
// New files are written in the table's hidden `_skep_conversion`, with a journal, so that a run
// which is killed can be taken up again. Until the switch, the table is as it was. The switch is
// one Publication: it moves those files into view, writes the metadata, deletes the files that they
// replace, and puts the new table in the old one's place in the catalog.
#pragma once

#include <string>

#include "skep/migrate.h"
#include "table/context.h"

namespace skep {

struct ConversionRequest {
  Properties properties;  // For the new table.
  bool is_dry_run = false;
  // If set, the new table is made there, with copies of all the files, and the catalog and the
  // source stay as they are.
  std::string directory;
  bool keeps_work = false;  // After an error, for another try.
};

// The caller's locks keep writers out, and its snapshot has been taken. Fills in the report as far
// as it gets.
void ConvertToIceberg(TableContext& context, const Table& table, const ConversionRequest& request,
                      TableMigration& report);

}  // namespace skep
