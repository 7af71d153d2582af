#include "table/stored_columns.h"

#include "format/orc/orc_files.h"
#include "format/parquet/file_columns.h"
#include "table/deletes.h"

namespace skep {

Properties PositionalReading() {
  return {{"orc.force.positional.evolution", "true"},
          {"orc.force.positional.evolution.level", std::to_string(kEveryLevel)},
          {"parquet.column.index.access", "true"}};
}

Properties ReadingByName() {
  return {{"orc.force.positional.evolution", "false"}, {"parquet.column.index.access", "false"}};
}

std::vector<Field> StoredColumns(const TableContext& context, FileFormat format,
                                 const FileSplit& file) {
  if (format == FileFormat::kParquet) {
    return ParquetColumns(*context.fs.Open(file.path), context.settings);
  }
  const OrcFileFacts facts =
      InspectOrcFile(*CutToFlushed(context.fs.Open(file.path), file.file_size));
  return facts.is_event_file ? facts.columns.back().type.children() : facts.columns;
}

}  // namespace skep
