// Names of partitions, bases and deltas read back as they were written, and stay in their table.
#include <algorithm>
#include <vector>

#include "base/strings.h"
#include "fuzz/properties.h"
#include "layout/acid_directories.h"
#include "layout/file_names.h"
#include "layout/partition_key.h"
#include "layout/partition_name.h"

namespace skep::fuzz {
namespace {

void CheckPartitionValue(const std::string& text) {
  const std::vector<Field> columns = {{"k", TypeKind::kString}};
  const std::string name = FormatPartitionName(columns, {&text, 1});
  Require(name.find_first_of(std::string_view("/\0", 2)) == std::string::npos,
          "a value leads out of its directory");
  Require(PartitionTexts(name) == std::vector{text}, "a value reads back as another");
}

// Whatever another program called the directory, its usual spelling is the same partition.
void CheckPartitionName(const std::string& name) {
  using enum TypeKind;
  static const std::vector<Type> kTypes = {kString,    kBoolean,      kTinyInt,
                                           kBigInt,    kDouble,       kDate,
                                           kTimestamp, Type::Char(4), Type::Decimal(10, 2)};
  for (const Type& type : kTypes) {
    const std::vector<Field> columns(PartitionTexts(name).size(), {"k", type});
    const std::string usual = CanonicalPartitionName(columns, name);
    Require(PartitionKey(columns, usual) == PartitionKey(columns, name),
            usual + " is another partition of type " + type.ToString());
  }
}

void CheckSelection(const std::vector<acid::Directory>& directories,
                    const acid::Snapshot& snapshot) {
  Accepts([&] {
    const acid::Selection selection =
        acid::Select(directories, snapshot, [](const acid::Directory&) { return true; });
    for (const acid::Directory& delta : selection.deltas) {
      Require(!selection.base || delta.name.last > selection.base->name.last,
              delta.path + " is read although the base holds its rows");
      Require(std::ranges::count(selection.obsolete, delta.path, &acid::Directory::path) == 0,
              delta.path + " is both read and obsolete");
    }
  });
}

}  // namespace

// The input is a listing, with a space between names.
void CheckDirectoryNames(std::string_view input) {
  CheckPartitionValue(std::string(input));
  acid::Snapshot snapshot = acid::Snapshot::Everything();
  std::vector<acid::Directory> directories;
  const std::vector<std::string> listing = Split(Trim(input), ' ');
  for (const std::string& name : std::set(listing.begin(), listing.end())) {
    CheckPartitionName(name);
    Require(BucketOfFile(name).value_or(0) >= 0, "a file has a negative bucket");
    Require(!acid::IsOriginalFileName(name) || BucketOfFile(name), "an original has no bucket");
    if (name.find(':') != std::string::npos) {
      Accepts([&] { snapshot = acid::Snapshot{acid::Snapshot::Parse(name)}; });
    }
    std::optional<acid::DirectoryName> parsed;
    if (Accepts([&] { parsed = acid::ParseDirectoryName(name); }) && parsed) {
      Require(acid::ParseDirectoryName(acid::FormatDirectoryName(*parsed)) == parsed,
              name + " is written as another directory");
      directories.push_back({name, *parsed});
    }
  }
  CheckSelection(directories, snapshot);
}

}  // namespace skep::fuzz
