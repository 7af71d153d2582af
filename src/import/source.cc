#include "import/source.h"

#include <algorithm>
#include <map>
#include <set>

#include <fmt/format.h>

#include "base/strings.h"
#include "format/text/signatures.h"
#include "fs/paths.h"
#include "fs/tree_listing.h"
#include "fs/trees.h"
#include "import/csv_and_json.h"
#include "import/input_text.h"
#include "import/json_records.h"
#include "settings/resources.h"

namespace skep::importing {
namespace {

enum class FileKind { kCsv, kJson, kColumnar };

// A partition column's name may start with an underscore.
bool MayHoldFiles(std::string_view directory, std::size_t /*depth*/) {
  return !IsHiddenName(directory) ||
         (directory.starts_with('_') && directory.find('=') != std::string_view::npos);
}

// The key is the number of hidden directories above the files.
using FilesByHiddenDepth = std::map<int, Listing>;

void AddFilesBelow(const std::string& path, const TreeNode& directory, int hidden_depth,
                   FilesByHiddenDepth& files) {
  for (const TreeNode& child : directory.children) {
    if (child.is_directory) {
      AddFilesBelow(JoinPath(path, child.name), child,
                    hidden_depth + (IsHiddenName(child.name) ? 1 : 0), files);
    } else if (!IsHiddenName(child.name) && !IsUnfinishedCopy(child.name)) {
      files[hidden_depth].push_back({JoinPath(path, child.name), child.size});
    }
  }
}

// "_name=value" is a partition only if no data lies outside such directories. Otherwise it is
// hidden.
Listing FilesBelow(const Context& context, const std::string& path, const TreeNode& tree) {
  FilesByHiddenDepth found;
  AddFilesBelow(path, tree, /*hidden_depth=*/0, found);
  Listing files;
  for (auto& [hidden_depth, more] : found) {
    if (std::ranges::any_of(files, [](const FileInfo& file) { return file.size > 0; })) {
      context.warnings.Add(fmt::format(
          "{} is left out, with all else in hidden directories. To import one, name it too.",
          more[0].path));
      break;
    }
    std::ranges::move(more, std::back_inserter(files));
  }
  return files;
}

// A name that exists is never taken for a pattern.
Listing FilesNamed(const Context& context, const std::string& name) {
  FileSystem& fs = context.fs;
  const std::string path = ResolveLocation(name);
  const std::optional<FileInfo> exact = fs.Stat(path);
  Listing files;
  const auto add = [&](const FileInfo& match) {
    if (!match.is_directory) {
      if (exact || !IsUnfinishedCopy(match.path)) {
        files.push_back(match);
      }
    } else if (const auto tree = ListTree(fs, match.path, MayHoldFiles, context.cancellation)) {
      std::ranges::move(FilesBelow(context, match.path, *tree), std::back_inserter(files));
    }
  };
  if (exact) {
    add(*exact);
  } else {
    std::ranges::for_each(Glob(fs, path), add);
  }
  if (files.empty()) {
    throw Error(ErrorCode::kInvalidPath, "no file matches " + path,
                name == "-" ? "Standard input cannot be read twice. Save it to a file."
                : name.find('*') != std::string::npos
                    ? "A * does not match the underscore that starts a name: write _*, or name the "
                      "directory. A relative path starts from the working directory."
                    : "A relative path starts from the working directory.");
  }
  return files;
}

FileKind KindOf(const Context& context, const FileInfo& file) {
  using text::Signature;
  const Signature signature = text::SignatureOf(*context.fs.Open(file.path));
  const std::string name = ToLower(BaseName(file.path));
  // One that has lost its end is still not text.
  if (signature == Signature::kOrc || signature == Signature::kParquet ||
      signature == Signature::kAvro || signature == Signature::kRcFile ||
      signature == Signature::kSequenceFile || name.ends_with(".orc") ||
      name.ends_with(".parquet") || name.ends_with(".avro")) {
    return FileKind::kColumnar;
  }
  if (context.options.layout) {
    return *context.options.layout == TextLayout::kJson ? FileKind::kJson : FileKind::kCsv;
  }
  InputText input(context, file);
  return LooksLikeJson(name, input.unread()) ? FileKind::kJson : FileKind::kCsv;
}

FileKind KindOf(const Context& context, const Listing& files) {
  const FileKind kind = KindOf(context, files[0]);
  const std::size_t threads = IoThreads(files[0].path, ThreadCount(context.settings));
  ParallelFor(files.size(), threads, [&](std::size_t i) {
    context.cancellation.ThrowIfRequested();
    if (i > 0 && KindOf(context, files[i]) != kind) {
      throw Error(ErrorCode::kInvalid,
                  fmt::format("{} and {} are not of one format", files[0].path, files[i].path),
                  "Import CSV, JSON, ORC, Parquet and Avro into tables of their own.");
    }
  });
  return kind;
}

}  // namespace

Listing FindFiles(const Context& context) {
  Listing files;
  std::set<std::string> paths;
  std::vector<std::string> empty;
  for (const std::string& name : context.options.files) {
    for (FileInfo& file : FilesNamed(context, name)) {
      if (!paths.insert(file.path).second) {
        context.warnings.Add(file.path + " is named twice, and is imported once.");
      } else if (file.size == 0) {
        empty.push_back(file.path);
      } else {
        files.push_back(std::move(file));
      }
    }
  }
  if (files.empty()) {
    throw Error(ErrorCode::kInvalid, empty.empty() ? "there is no file to import"
                                                   : empty[0] + " is empty, or is a pipe");
  }
  if (!empty.empty()) {
    context.warnings.Add(fmt::format("{} gave no rows, first {}.",
                                     Counted(std::ssize(empty), "empty file"), empty[0]));
  }
  return files;
}

bool AreColumnar(const Context& context, const Listing& files) {
  return KindOf(context, files) == FileKind::kColumnar;
}

std::unique_ptr<RowSource> OpenText(const Context& context, const Listing& files) {
  return KindOf(context, files[0]) == FileKind::kJson ? OpenJson(context, files)
                                                      : OpenCsv(context, files);
}

TextDescription DescribeTextFiles(const Context& context, const Listing& files) {
  Listing filled = files;
  std::erase_if(filled, [](const FileInfo& file) { return file.size == 0; });
  if (filled.empty()) {
    throw Error(ErrorCode::kInvalid, "the files are empty, so they show no columns");
  }
  return KindOf(context, filled) == FileKind::kJson ? DescribeJson(context, filled)
                                                    : DescribeCsv(context, filled);
}

}  // namespace skep::importing
