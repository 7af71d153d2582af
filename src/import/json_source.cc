// JSON as a RowSource, and as a table that reads it in place.

#include <fmt/format.h>

#include "base/strings.h"
#include "import/batch_builder.h"
#include "import/csv_and_json.h"
#include "import/json_records.h"
#include "import/json_shape.h"
#include "layout/storage_formats.h"
#include "layout/text_serde.h"

namespace skep::importing {
namespace {

// Calls `finish` at the end of each file.
std::unique_ptr<JsonShape> SurveyJson(JsonShape::Survey& survey, const Listing& files,
                                      const std::function<void(const JsonRecords&)>& finish) {
  auto root = std::make_unique<JsonShape>(survey, 0);
  for (const FileInfo& file : files) {
    JsonRecords records(survey.context, file);
    while (records.Next()) {
      root->Add(records.document(), JsonDocument::kRoot, records.place());
      if (survey.spellings_clash) {
        survey.merges_spellings = survey.spellings_clash = false;
        survey.keys = 0;
        survey.repeated_keys = {};
        return SurveyJson(survey, files, finish);
      }
    }
    finish(records);
  }
  if (survey.keys == 0) {
    throw Error(ErrorCode::kInvalid,
                files[0].path + " has no object with a key, so it shows no columns");
  }
  if (survey.repeated_keys) {
    survey.context.warnings.Add(fmt::format(
        "{} twice as a key of one object. Only the last value is kept, in {}.",
        survey.repeated_keys.Example(), Counted(survey.repeated_keys.count, "such case")));
  }
  return root;
}

class JsonSource final : public RowSource {
 public:
  JsonSource(const Context& context, const Listing& files)
      : files_(files),
        survey_{context},
        root_(SurveyJson(survey_, files, [](const JsonRecords&) {})) {
    std::vector<const Profile*> profiles;
    root_->CollectProfiles(profiles);
    TypeChooser chooser(context, profiles, MarkHint::kPoint);
    columns_ = root_->Resolve("", chooser).type.children();
    chooser.CheckDeclaredTypesWereUsed();
  }

  const std::vector<Field>& columns() const override { return columns_; }

  void Read(const RowSource::Consumer& consume) override {
    BatchBuilder batch(survey_.context, columns_, consume);
    const std::function<ColumnWriter&(std::size_t)> writer = [&](std::size_t i) -> ColumnWriter& {
      return batch.column(i);
    };
    for (const FileInfo& file : files_) {
      for (JsonRecords records(survey_.context, file); records.Next();) {
        const JsonDocument& document = records.document();
        batch.StartRow(file.path);
        root_->SetMembers(document, JsonDocument::kRoot, records.place(), writer, batch.row());
        batch.EndRow(document.Source(JsonDocument::kRoot).size());
      }
    }
    batch.Flush();
  }

 private:
  const Listing files_;
  JsonShape::Survey survey_;
  const std::unique_ptr<JsonShape> root_;
  std::vector<Field> columns_;
};

}  // namespace

std::unique_ptr<RowSource> OpenJson(const Context& context, const Listing& files) {
  return std::make_unique<JsonSource>(context, files);
}

TextDescription DescribeJson(const Context& context, const Listing& files) {
  TextDescription description;
  Storage& storage = description.storage;
  SetStoredAs(storage, "textfile");
  storage.serde = JavaClassOf(TextSerde::kJson);
  JsonShape::Survey survey{.context = context, .merges_spellings = false};
  const auto root = SurveyJson(survey, files, [&](const JsonRecords& records) {
    if (!records.has_one_object_a_line() || !records.input().is_named_for_codec()) {
      throw Error(ErrorCode::kInvalid,
                  fmt::format("no table can read {} where it lies: it must have one object on each "
                              "line, and the extension of its compression",
                              records.place().path),
                  "skep import can copy it into one.");
    }
    if (records.has_blank_lines()) {
      storage.serde_properties["text.null.empty.line"] = "true";
    }
    if (!records.input().charset().IsUtf8()) {
      storage.serde_properties["serialization.encoding"] = records.input().charset().name();
    }
  });
  storage.columns = root->PlainType().children();
  return description;
}

}  // namespace skep::importing
