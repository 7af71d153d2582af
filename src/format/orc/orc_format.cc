#include "format/orc/orc_format.h"

#include <algorithm>
#include <utility>

#include "format/orc/column_plan.h"
#include "format/orc/iceberg_attributes.h"
#include "format/orc/library.h"
#include "format/orc/orc_files.h"
#include "format/orc/stripe_encoder.h"

namespace skep {
namespace orc_format {
namespace {

class Orc final : public FormatDriver {
 public:
  std::unique_ptr<FormatScan> StartScan(ReadOptions options) const override {
    return MakeScan(std::move(options));
  }

  void CheckWritable(const FileSchema& schema) const override {
    const FileLayout layout(schema, false);
  }

  std::unique_ptr<FileWriter> Create(std::unique_ptr<OutputFile> file,
                                     const FileSchema& schema) const override {
    return MakeWriter(std::move(file), schema);
  }

  void CheckFile(InputFile& file) const override {
    RefuseEventFile(BlameFile(file.path(), [&] { return ColumnsOf(ReadTail(file)); }), {},
                    file.path());
  }

  bool Verify(InputFile& file) const override {
    return BlameFile(file.path(), [&] {
      const Tail tail = ReadTail(file);
      if (tail.checksums) {
        CheckedBody(file, *tail.checksums).ReadAll();
      }
      return tail.checksums.has_value();
    });
  }

  std::vector<Field> StoredColumns(InputFile& file, const Settings& /*settings*/) const override {
    const OrcFileFacts facts = InspectOrcFile(file);
    return facts.is_event_file ? facts.columns.back().type.children() : facts.columns;
  }

  std::optional<std::int64_t> CountRows(InputFile& file) const override {
    return BlameFile(file.path(), [&] { return ReadTail(file).rows; });
  }

  StoredFields StoredIds(InputFile& file) const override {
    return BlameFile(file.path(), [&] { return StoredFieldsOf(ReadTail(file)); });
  }

  std::optional<std::string> WhyNotForIceberg(InputFile& file) const override {
    return BlameFile(file.path(), [&] { return ReadTail(file).HasStructRoot(); })
               ? std::nullopt
               : std::optional("they have no struct at their root");
  }

  int PositionalLevels(const FileSchema& schema) const override {
    return ChooseForReading(schema).positional_levels;
  }

  bool HasPlaceholderNames(const std::vector<Field>& columns) const override {
    return std::ranges::all_of(columns, IsOrcPlaceholderName, &Field::name);
  }
};

}  // namespace
}  // namespace orc_format

const FormatDriver& OrcDriver() {
  static const orc_format::Orc format;
  return format;
}

}  // namespace skep
