#include "inspect/verification.h"

#include "layout/acid_names.h"
#include "settings/resources.h"
#include "skep/error.h"
#include "table/file_formats.h"

namespace skep {

Verification VerifyFiles(TableContext& context, const Census& census) {
  struct FileCheck {
    const FormatDriver& format;
    const std::string& path;
    bool has_checksums = true;
    std::string damage;
  };
  std::vector<FileCheck> checks;
  for (const PartitionCensus& one : census.partitions) {
    for (const FileInfo& file : one.files) {
      // A streaming writer's side file holds lengths, and no rows.
      if (!file.path.ends_with(acid::kFlushLengthSuffix)) {
        checks.push_back({DriverFor(census.table, *one.partition.storage), file.path});
      }
    }
  }
  ParallelFor(checks.size(), ThreadCount(context.settings), [&](std::size_t i) {
    context.cancellation.ThrowIfRequested();
    FileCheck& check = checks[i];
    try {
      check.has_checksums = check.format.Verify(*context.fs.Open(check.path));
    } catch (const Error& error) {
      if (error.code() != ErrorCode::kCorruptFile && error.code() != ErrorCode::kUnsupported) {
        throw;
      }
      check.damage = error.what();
    }
  });
  Verification verification;
  for (FileCheck& check : checks) {
    if (!check.damage.empty()) {
      verification.damage.push_back(std::move(check.damage));
    } else if (!check.has_checksums) {
      verification.without_checksums.push_back(check.path);
    }
  }
  return verification;
}

}  // namespace skep
