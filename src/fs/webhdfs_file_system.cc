// HDFS renames atomically and its name node makes each change durable, so it is used as a local
// file system is. What differs is that any request may have been carried out though its answer
// was lost, and each must bear repeating.

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "base/strings.h"
#include "fs/file_descriptor.h"
#include "fs/paths.h"
#include "fs/ranged_file.h"
#include "fs/requests.h"
#include "fs/schemes.h"
#include "fs/trees.h"
#include "fs/webhdfs_client.h"
#include "fs/webhdfs_settings.h"
#include "settings/resources.h"

namespace skep {
namespace webhdfs {
namespace {

// Gathers its content in a local file and sends it on Close, since an append cannot be repeated.
class SpooledFile final : public OutputFile {
 public:
  SpooledFile(const Settings& settings, Client& client, std::string path)
      : settings_(settings), client_(client), path_(std::move(path)), spool_(OpenSpillFile()) {}

  const std::string& path() const override { return path_; }
  std::int64_t size() const override { return size_; }

  void Append(std::string_view bytes) override {
    if (!WriteAll(spool_->get(), bytes)) {
      ThrowIoError("write a file in", SpillDirectory());
    }
    size_ += std::ssize(bytes);
  }

  void Close() override {
    const Reply reply = SendWithRetries(settings_, [&](int earlier) {
      const std::string operation =
          fmt::format("CREATE&overwrite={}{}", earlier > 0, NewFileParameters(settings_));
      return client_.Attempt(path_, {"PUT", operation, spool_->get(), size_}).reply;
    });
    Require("write", path_, reply);
    spool_->Close();
  }

 private:
  const Settings& settings_;
  Client& client_;
  const std::string path_;
  const std::unique_ptr<FileDescriptor> spool_;
  std::int64_t size_ = 0;
};

// A bare 404 may come from anything that is not a name node.
bool IsAbsent(const Reply& reply) {
  return reply.code == "FileNotFoundException" || reply.code == "ParentNotDirectoryException" ||
         reply.message.find("is not a directory") != std::string::npos;
}

class Cluster final : public FileSystem {
 public:
  explicit Cluster(const Settings& settings) : settings_(settings), client_(settings) {}

  std::optional<FileInfo> Stat(const std::string& path) override {
    const std::optional<std::string> status = GetIfPresent("look at", path, "GETFILESTATUS");
    return status ? std::optional(ParseStatus(path, *status)) : std::nullopt;
  }

  std::optional<Listing> List(const std::string& path) override {
    Listing entries;
    for (bool more = true; more;) {
      const std::string after =
          entries.empty() ? "" : "&startAfter=" + EncodeText(BaseName(entries.back().path));
      const auto page = GetIfPresent("list", path, "LISTSTATUS_BATCH" + after);
      if (!page) {
        return std::nullopt;
      }
      more = ParseListing(path, *page, entries);
    }
    std::ranges::sort(entries, {}, &FileInfo::path);
    return entries;
  }

  std::optional<std::string> AccessRules(const std::string& directory) override {
    const std::optional<std::string> status = GetIfPresent("look at", directory, "GETFILESTATUS");
    if (!status) {
      return std::nullopt;
    }
    bool has_acl = false;
    std::string rules = ParseOwnership(directory, *status, has_acl);
    if (has_acl) {
      const HttpResponse acl = client_.AttemptWithRetries(directory, {"GET", "GETACLSTATUS"});
      Require("look at", directory, acl.reply);
      rules += acl.body;
    }
    return rules;
  }

  std::unique_ptr<InputFile> Open(const std::string& path) override {
    const HttpResponse status = client_.AttemptWithRetries(path, {"GET", "GETFILESTATUS"});
    Require("open", path, status.reply);
    // The name node's length leaves out what a writer has flushed to a file that it still has
    // open. So the file ends where a data node first gives less than it was asked for.
    constexpr std::int64_t kStepBytes = 8 << 20;
    std::int64_t size = ParseStatus(path, status.body).size;
    std::int64_t overlap = std::min(size, kTailBytes);
    std::string tail;
    do {
      tail = Read(path, size - overlap, overlap, overlap + kStepBytes);
      size += std::ssize(tail) - overlap;
    } while (std::ssize(tail) == std::exchange(overlap, kTailBytes) + kStepBytes);
    const auto fetch = [this, path](std::int64_t offset, std::span<char> buffer) {
      Read(path, offset, std::ssize(buffer), std::ssize(buffer)).copy(buffer.data(), buffer.size());
    };
    return MakeRangedFile(path, size, std::move(tail), fetch);
  }

  std::unique_ptr<OutputFile> Create(const std::string& path) override {
    return std::make_unique<SpooledFile>(settings_, client_, path);
  }

  void Copy(const std::string& from, const std::string& to) override {
    CopyContent(*Open(from), *Create(to));
  }

  void MakeDirectory(const std::string& path) override {
    const HttpResponse response =
        client_.AttemptWithRetries(path, {"PUT", "MKDIRS" + NewDirectoryParameters(settings_)});
    const bool refused = response.reply.ok() && !ParseSuccess(path, response.body);
    Require("create the directory", path, refused ? kRefused : response.reply);
  }

  // An ACL is not copied, and a group only if this user is in it.
  void MakeDirectoryLike(const std::string& path, const std::string& model) override {
    MakeDirectory(path);
    const Access wanted = AccessTo(model);
    const Access actual = AccessTo(path);
    const bool is_alike =
        !wanted.has_acl && !actual.has_acl &&
        (wanted.group == actual.group ||
         client_.AttemptWithRetries(path, {"PUT", "SETOWNER&group=" + EncodeText(wanted.group)})
             .reply.ok());
    if (const unsigned mode = 0700 | (is_alike ? wanted.mode : 0); mode != actual.mode) {
      const std::string operation = fmt::format("SETPERMISSION&permission={:o}", mode);
      Require("set the permissions of", path,
              client_.AttemptWithRetries(path, {"PUT", operation}).reply);
    }
  }

  // Nothing moves into an encryption zone or out of it. The status does not name the zone.
  bool CanRename(const std::string& from, const std::string& into) override {
    const bool is_encrypted = AccessTo(from).is_encrypted;
    return is_encrypted == AccessTo(into).is_encrypted && (!is_encrypted || IsWithin(from, into));
  }

  void Rename(const std::string& from, const std::string& to) override {
    const std::string action = fmt::format("move {} to", from);
    // A gateway that ignores the option would move it into a directory that is there.
    if (Stat(to)) {
      throw Error(ErrorCode::kIo, fmt::format("cannot {} {}: it exists", action, to));
    }
    const HttpResponse response = client_.AttemptWithRetries(
        from, {"PUT", "RENAME&renameoptions=NONE&destination=" + EncodePath(to)});
    const bool done = response.reply.ok() && ParseSuccess(from, response.body);
    if (!done && (IsTransient(response.reply) || Stat(from) || !Stat(to))) {
      Require(action, to, response.reply.ok() ? kRefused : response.reply);
    }
  }

  void SyncDirectory(const std::string& /*path*/) override {}

  void Remove(const std::string& path) override {
    Require("remove", path,
            client_.AttemptWithRetries(path, {"DELETE", "DELETE&recursive=true"}).reply);
  }

  void RemoveIfEmpty(const std::string& path) override {
    if (Stat(path).value_or(FileInfo()).is_directory) {
      const Reply reply =
          client_.AttemptWithRetries(path, {"DELETE", "DELETE&recursive=false"}).reply;
      if (reply.code != "PathIsNotEmptyDirectoryException") {
        Require("remove", path, reply);
      }
    }
  }

 private:
  static inline const Reply kRefused = {403, "", "the name node gave no reason"};

  Access AccessTo(const std::string& path) {
    const HttpResponse status = client_.AttemptWithRetries(path, {"GET", "GETFILESTATUS"});
    Require("look at", path, status.reply);
    return ParseAccess(path, status.body);
  }

  // The body of the answer, or nullopt if nothing is at `path`.
  std::optional<std::string> GetIfPresent(std::string_view action, const std::string& path,
                                          const std::string& operation) {
    HttpResponse response = client_.AttemptWithRetries(path, {"GET", operation});
    if (IsAbsent(response.reply)) {
      return std::nullopt;
    }
    Require(action, path, response.reply);
    return std::move(response.body);
  }

  std::string Read(const std::string& path, std::int64_t offset, std::int64_t least,
                   std::int64_t most) {
    HttpResponse response;
    const Reply reply = SendWithRetries(settings_, [&](int /*earlier*/) {
      response = client_.AttemptRead(path, offset, most);
      const bool fits = least <= std::ssize(response.body) && std::ssize(response.body) <= most;
      return response.reply.ok() && !fits ? Reply{0, "", "the answer was incomplete"}
                                          : response.reply;
    });
    Require("read", path, reply);
    return std::move(response.body);
  }

  const Settings& settings_;
  Client client_;
};

std::unique_ptr<FileSystem> MakeCluster(const Settings& settings) {
  return std::make_unique<Cluster>(settings);
}

// A cluster is known by the address of a name node.
std::string RealRootOfCluster(const Settings& settings, const std::string& root) {
  try {
    const std::string url = std::ranges::min(NameNodesOf(settings, root));
    return "webhdfs" + ToLower(url.substr(url.find(':')));
  } catch (const Error&) {
    return root;  // The session cannot reach that cluster, by this name or any other.
  }
}

}  // namespace
}  // namespace webhdfs

extern const RemoteStorage kHdfsStorage = {
    .make = webhdfs::MakeCluster,
    .real_root = webhdfs::RealRootOfCluster,
    .authority = "host",
    .refused_in_authority = "credentials",
    .credentials_hint = "Name the user in HADOOP_USER_NAME.",
};

}  // namespace skep
