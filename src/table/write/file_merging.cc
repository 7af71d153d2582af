#include "table/write/file_merging.h"

#include <algorithm>
#include <iterator>
#include <memory>
#include <numeric>
#include <string>

#include "format/losses.h"
#include "format/text/text_format.h"
#include "format/vectors.h"
#include "fs/paths.h"
#include "layout/file_names.h"
#include "settings/refused_settings.h"
#include "table/file_formats.h"
#include "table/scan/hidden_values.h"
#include "table/scan/split_files.h"
#include "table/write/file_series.h"

namespace skep {

std::vector<StagedFile> MergeFiles(TableContext& context, Publication& publication,
                                   const Table& table, const Partition& partition,
                                   const FilePlace& place, int bucket, const Listing& files) {
  const Storage& storage = *partition.storage;
  std::vector<StagedFile> staged;
  const auto carry_over = [&](const FileInfo& file) {
    staged.push_back(publication.CreateCopy(place, std::string(BaseName(file.path)), file.path,
                                            /*may_share=*/true));
  };
  if (!storage.bucketing.sorted_by.empty()) {
    std::ranges::for_each(files, carry_over);  // Each is sorted only within itself.
    return staged;
  }
  const FormatDriver& format = DriverForWriting(table, storage);
  const bool is_text = TraitsOf(storage).has_lines;
  const bool lossless = !context.settings.Flag(kLossyRewrites);
  FileSchema schema = SchemaForReading(table, storage, context.settings);
  RefuseEncryptedWrite(table.name.ToString(), schema.properties);
  if (lossless) {
    schema.properties[std::string(kLosslessReads)] = "true";
  }
  if (is_text) {
    schema = text::WholeLinesSchema(schema);
  }
  HiddenValues hidden(context, FileFormatOf(storage), schema, nullptr);
  const auto scan = format.StartScan(ReadEverything(schema));
  const auto create = [&, number = bucket]() mutable {
    StagedFile file{.name = DataFileName(number++) + format.Extension(schema)};
    auto writer = format.Create(publication.Create(place, file), schema);
    return FileSeries::NewFile{std::move(file), std::move(writer)};
  };
  FileSeries series(create, TargetFileSize(storage, context.settings), context);
  SplitFiles inputs(context);
  for (const FileInfo& file : files) {
    if (file.size > 0) {
      inputs.Expect(file, 0, [&scan, size = file.size](auto input, const FetchNow& fetch) {
        return scan->PlanReads(std::move(input), {0, size}, fetch);
      });
    }
  }
  for (const FileInfo& file : files) {
    if (file.size == 0) {
      continue;
    }
    std::unique_ptr<InputFile> input = inputs.Open(file.path);
    if (lossless && TraitsOf(storage).describes_itself &&
        hidden.Find(FileSplit::Whole(file), input.get())) {
      carry_over(file);
      continue;
    }
    if (lossless && is_text && context.settings.Flag("hive.fileformat.check")) {
      format.CheckFile(*input);  // A file of another format would not survive being cut into lines.
    }
    ForEachBatch(context, *scan->Open(std::move(input), {0, file.size}), FieldTypes(schema.columns),
                 [&](const Batch& batch) { series.Write(batch); });
  }
  if (!is_text) {
    scan->Report(context.warnings);
  }
  std::ranges::move(series.Finish(), std::back_inserter(staged));
  return staged;
}

ReadOptions ReadEverything(const FileSchema& schema) {
  ReadOptions options{.schema = schema,
                      .projection = std::vector<std::size_t>(schema.columns.size())};
  std::iota(options.projection.begin(), options.projection.end(), 0);
  return options;
}

void ForEachBatch(TableContext& context, FileReader& reader, const std::vector<Type>& types,
                  const std::function<void(Batch)>& use) {
  duckdb::DataChunk chunk;
  for (InitializeChunk(chunk, types); reader.Next(chunk); chunk.Reset()) {
    context.cancellation.ThrowIfRequested();
    use(ViewChunk(chunk, types));
  }
}

}  // namespace skep
