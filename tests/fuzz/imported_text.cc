// Import may refuse a file, but the types that it infers hold every value in it.
#include <fstream>

#include "fuzz/properties.h"
#include "import/source.h"
#include "settings/settings.h"
#include "temp_directory.h"

namespace skep::fuzz {

void CheckImportedText(std::string_view input) {
  static const TempDirectory kDirectory;
  const ImportOptions options{.files = {kDirectory.path() + "/input"}};
  std::ofstream(options.files[0], std::ios::binary) << WithLineBreaks(input);

  const std::unique_ptr<FileSystem> fs = MakeLocalFileSystem();
  const Settings settings;
  const Cancellation cancellation;
  Warnings warnings;
  const importing::Context context{options,      *fs,      settings,
                                   cancellation, warnings, [](const std::string& /*note*/) {}};
  Accepts([&] { importing::DescribeTextFiles(context, importing::FindFiles(context)); });
  std::unique_ptr<RowSource> rows;
  if (Accepts([&] { rows = importing::OpenText(context, importing::FindFiles(context)); })) {
    rows->Read([&](const Batch& batch) {
      Require(batch.columns.size() == rows->columns().size(), "a batch has other columns");
    });
  }
}

}  // namespace skep::fuzz
