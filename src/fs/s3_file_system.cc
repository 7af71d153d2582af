// A directory is a prefix that some key has. An empty one is kept in being by a marker, as Hadoop
// does it: an empty object whose key ends in a slash.

#include <algorithm>
#include <mutex>
#include <set>

#include <fmt/format.h>

#include "fs/paths.h"
#include "fs/ranged_file.h"
#include "fs/s3_location.h"
#include "fs/schemes.h"
#include "fs/trees.h"
#include "fs/uploading_file.h"
#include "settings/resources.h"
#include "skep/error.h"

namespace skep {
namespace s3 {
namespace {

// The entries of `directory`, from the objects below it, whose keys share `prefix_size` bytes.
Listing Nest(const std::string& directory, std::size_t prefix_size, std::span<const Object> objects,
             bool with_contents) {
  Listing entries;
  while (!objects.empty()) {
    const std::string& key = objects.front().key;
    const std::size_t slash = key.find('/', prefix_size);
    FileInfo entry{JoinPath(directory, key.substr(prefix_size, slash - prefix_size))};
    std::size_t count = 1;
    if (slash == std::string::npos) {
      entry.size = objects.front().size;
      entry.identity = std::hash<std::string>()(objects.front().tag);
      entry.modified = objects.front().modified * 1'000'000;
    } else {
      const std::string_view inner = std::string_view(key).substr(0, slash + 1);
      while (count < objects.size() && objects[count].key.starts_with(inner)) {
        ++count;
      }
      entry.is_directory = true;
      if (with_contents) {
        entry.contents = std::make_shared<const Listing>(
            Nest(entry.path, inner.size(), objects.first(count), with_contents));
      }
    }
    if (key.size() > prefix_size) {  // Otherwise it is the directory's own marker.
      entries.push_back(std::move(entry));
    }
    objects = objects.subspan(count);
  }
  std::ranges::sort(entries, {}, &FileInfo::path);
  return entries;
}

// Stores differ in how they say so. Any other cause of these will fail the plainer request too.
bool IsUnimplemented(const Reply& reply) {
  return reply.status == 400 || reply.status == 404 || reply.status == 405 || reply.status == 501;
}

class Store final : public FileSystem, public ObjectStore {
 public:
  explicit Store(const Settings& settings) : settings_(settings) {}

  std::optional<FileInfo> Stat(const std::string& path) override {
    const Location at(settings_, path);
    return at.HasKeysBelow() || IsRoot(path) ? FileInfo{path, 0, true} : StatFile(at);
  }

  std::optional<Listing> List(const std::string& path) override {
    return ListKeys(path, /*flat=*/false);
  }

  std::optional<Listing> ListWithContents(const std::string& path) override {
    return ListKeys(path, /*flat=*/true);
  }

  std::optional<std::string> AccessRules(const std::string& /*directory*/) override { return ""; }

  std::unique_ptr<InputFile> Open(const std::string& path) override {
    const Location at(settings_, path);
    Object object{at.key()};
    std::string tail;
    const Reply reply = at.Try([&](Client& client) {
      return client.Get(object, fmt::format("bytes=-{}", kTailBytes), tail);
    });
    if (reply.status != 416) {  // An empty object has no range to give.
      at.Require("open", reply);
    }
    if (object.is_ciphertext) {
      throw Error(ErrorCode::kUnsupported,
                  fmt::format("cannot open {}: the client that wrote it encrypted it", path),
                  "Skep reads only what the store decrypts. Have that client write it again with "
                  "server-side encryption.");
    }
    const auto fetch = [at, object](std::int64_t offset, std::span<char> buffer) {
      const std::string range = fmt::format("bytes={}-{}", offset, offset + std::ssize(buffer) - 1);
      at.Send("read", [&](Client& client) {
        Object same = object;
        std::string bytes;
        const Reply got = client.Get(same, range, bytes);
        bytes.copy(buffer.data(), buffer.size());
        return got.ok() && bytes.size() != buffer.size() ? Reply{0, "", "a wrong range came"} : got;
      });
    };
    return MakeRangedFile(path, object.size, std::move(tail), fetch);
  }

  std::unique_ptr<OutputFile> Create(const std::string& path) override {
    return CreateObject(path, {});
  }

  void Copy(const std::string& from, const std::string& to) override {
    CopyContent(*Open(from), *CreateObject(to, EncryptionOf(from)));
  }

  void Rename(const std::string& from, const std::string& to) override {
    if (IsWithin(WithMainScheme(to), WithMainScheme(from))) {
      throw Error(ErrorCode::kIo, fmt::format("cannot move {} into itself", from));
    }
    RequireFree(to);
    CopyTree(*this, from, to);
    Remove(from);
  }

  void MakeDirectory(const std::string& path) override {
    if (!IsRoot(path)) {
      Put(path + "/", "");
    }
  }
  void SyncDirectory(const std::string& /*path*/) override {}

  void Remove(const std::string& path) override {
    Delete(ObjectsAmong(path, ListWithContents(path)));
  }

  // Without its marker, a directory lasts for as long as it holds something.
  void RemoveIfEmpty(const std::string& path) override { Delete(std::vector{path + "/"}); }

  ObjectStore& objects() override { return *this; }

  Encryption EncryptionOf(const std::string& path) override {
    const std::optional<Object> object = Location(settings_, path).Head();
    if (!object) {
      throw Error(ErrorCode::kIo, fmt::format("cannot look at {}, which is gone", path));
    }
    return object->encryption;
  }

  Upload StartUpload(const std::string& path, const Encryption& at_least) override {
    const Location at(settings_, path);
    const Encryption& configured = at.options().encryption;
    Encryption granted;
    // To ask for the store's own key would override a bucket's default, which may be a KMS key. So
    // it is asked for only once the bucket has been seen to grant less.
    if (configured.kind == Encryption::Kind::kNone &&
        at_least.kind == Encryption::Kind::kStoreKey) {
      Upload upload = Start(at, configured, granted);
      if (granted.kind >= at_least.kind) {
        return upload;
      }
      Abort(at, upload.id);
    }
    return Start(at, Stronger(configured, at_least), granted);
  }

  std::string UploadPart(const std::string& path, const std::string& upload_id, int number,
                         std::string_view bytes) override {
    const Location at(settings_, path);
    std::string tag;
    at.Send("upload", [&](Client& client) {
      return client.UploadPart(at.key(), upload_id, number, bytes, tag);
    });
    return tag;
  }

  bool CopyParts(const std::string& from, const std::string& path, Upload& upload) override {
    // Small enough for one request's time limit. It takes 10,000 of them to 2.5 TB.
    constexpr std::int64_t kPartBytes = std::int64_t{256} << 20;
    const std::optional<Object> source = Location(settings_, from).Head();
    if (!source || source->size == 0 || source->is_ciphertext) {
      return false;
    }
    const Location at(settings_, path);
    for (std::int64_t start = 0; start < source->size; start += kPartBytes) {
      const std::string range =
          source->size <= kPartBytes
              ? ""
              : fmt::format("bytes={}-{}", start, std::min(start + kPartBytes, source->size) - 1);
      std::string& tag = upload.parts.emplace_back();
      const Reply reply = at.Try([&](Client& client) {
        return client.CopyPart(*source, range, at.key(), upload.id,
                               static_cast<int>(upload.parts.size()), tag);
      });
      if (IsUnimplemented(reply)) {
        return false;
      }
      at.Require(fmt::format("copy {} to", from), reply);
    }
    return true;
  }

  void CompleteUpload(const std::string& path, const Upload& upload) override {
    const Location at(settings_, path);
    const Reply reply =
        at.Try([&](Client& client) { return client.CompleteUpload(at.key(), upload); });
    // Stores differ in how they refuse to complete an upload twice.
    if (reply.status / 100 != 4 || !WasMadeBy(at, upload)) {
      at.Require("complete the upload to", reply);
    }
  }

  void UndoUpload(const std::string& path, const Upload& upload) override {
    const Location at(settings_, path);
    Abort(at, upload.id);  // First, so that it cannot be completed after the look.
    if (WasMadeBy(at, upload)) {
      Delete({&path, 1});
    }
  }

  void AbortUploads(const std::string& path) override {
    AbortUploadsExcept(Location(settings_, path), "");
  }

  bool Exists(const std::string& path) override {
    return Location(settings_, path).Head().has_value();
  }

  void Put(const std::string& path, std::string_view content) override {
    const Location at(settings_, path);
    at.Send("write", [&](Client& client) { return client.Put(at.key(), content); });
  }

  void Delete(std::span<const std::string> paths) override {
    constexpr std::size_t kKeysPerRequest = 1000;
    std::vector<std::span<const std::string>> batches;
    while (!paths.empty()) {
      std::size_t count = 1;
      while (count < std::min(paths.size(), kKeysPerRequest) &&
             RootOf(paths[count]) == RootOf(paths[0])) {
        ++count;
      }
      batches.push_back(paths.first(count));
      paths = paths.subspan(count);
    }
    // Each key counts against the store's rate limit, so a few batches are a lot.
    constexpr std::size_t kBatchesAtOnce = 3;
    ParallelFor(batches.size(), kBatchesAtOnce, [&](std::size_t i) {
      if (!TryDeleteBatch(batches[i])) {
        ForEachPath(batches[i], [&](std::size_t j) { DeleteOne(batches[i][j]); });
      }
    });
  }

 private:
  std::unique_ptr<OutputFile> CreateObject(const std::string& path, const Encryption& at_least) {
    RequireFree(path);
    const auto send_whole = [this, path, at_least](const std::string& content) {
      if (at_least.kind == Encryption::Kind::kNone) {
        return Put(path, content);
      }
      Upload upload = StartUpload(path, at_least);
      upload.parts = {UploadPart(path, upload.id, 1, content)};
      CompleteUpload(path, upload);
    };
    return MakeUploadingFile(
        *this, path, at_least,
        {.starting = [] {},
         .closed_large = [this, path](std::size_t,
                                      const auto& await) { CompleteUpload(path, await()); },
         .closed_small = send_whole});
  }

  static Upload Start(const Location& at, const Encryption& wanted, Encryption& granted) {
    Upload upload{.token = RandomToken()};
    int sendings = 0;
    at.Send("start an upload to", [&](Client& client) {
      Reply reply = client.StartUpload(at.key(), wanted, upload, granted);
      sendings += reply.was_resent ? 2 : 1;
      return reply;
    });
    if (sendings > 1) {
      AbortUploadsExcept(at, upload.id);  // An attempt whose answer was lost may have made one.
    }
    return upload;
  }

  // The paths are all in one bucket. Returns false if its store cannot delete in batches.
  bool TryDeleteBatch(std::span<const std::string> paths) {
    const Location first(settings_, paths[0]);
    const std::string root(RootOf(paths[0]));
    if (const std::scoped_lock lock(mutex_);
        !first.options().deletes_in_batches || roots_without_batches_.contains(root)) {
      return false;
    }
    std::vector<std::string> keys(paths.size());
    std::ranges::transform(paths, keys.begin(), KeyOf);
    std::string refused_key;
    const Reply reply =
        first.Try([&](Client& client) { return client.DeleteBatch(keys, refused_key); });
    if (IsUnimplemented(reply)) {
      const std::scoped_lock lock(mutex_);
      roots_without_batches_.insert(root);
      return false;
    }
    (refused_key.empty() ? first : Location(settings_, JoinPath(root, refused_key)))
        .Require("delete", reply);
    return true;
  }

  void DeleteOne(const std::string& path) const {
    const Location at(settings_, path);
    const Reply reply = at.Try([&](Client& client) { return client.Delete(at.key()); });
    if (reply.code != "NoSuchKey") {
      at.Require("delete", reply);
    }
  }

  void RequireFree(const std::string& path) {
    if (Stat(path)) {
      throw Error(ErrorCode::kIo, fmt::format("cannot create {}: it exists", path));
    }
  }

  static std::optional<FileInfo> StatFile(const Location& at) {
    const std::optional<Object> object = at.Head();
    return object ? std::optional(FileInfo{at.path(), object->size}) : std::nullopt;
  }

  std::optional<Listing> ListKeys(const std::string& path, bool flat) const {
    const Location at(settings_, path);
    const std::vector<Object> found = at.List(flat);
    if (!found.empty() || IsRoot(path)) {
      return Nest(path, at.Prefix().size(), found, flat);
    }
    const std::optional<FileInfo> file = StatFile(at);
    return file ? std::optional(Listing{*file}) : std::nullopt;
  }

  static bool WasMadeBy(const Location& at, const Upload& upload) {
    return at.Head().value_or(Object()).token == upload.token;
  }

  static void Abort(const Location& at, const std::string& upload_id) {
    const Reply reply =
        at.Try([&](Client& client) { return client.AbortUpload(at.key(), upload_id); });
    if (reply.code != "NoSuchUpload") {
      at.Require("abort the upload to", reply);
    }
  }

  // By the whole key, since MinIO finds none by a prefix.
  static void AbortUploadsExcept(const Location& at, const std::string& kept_id) {
    std::vector<std::string> ids;
    at.Send("list the uploads to",
            [&](Client& client) { return client.ListUploads(at.key(), ids); });
    for (const std::string& id : ids) {
      if (id != kept_id) {
        Abort(at, id);
      }
    }
  }

  const Settings& settings_;
  std::mutex mutex_;
  std::set<std::string> roots_without_batches_;
};

std::unique_ptr<FileSystem> MakeStore(const Settings& settings) {
  return std::make_unique<Store>(settings);
}

}  // namespace
}  // namespace s3

extern const RemoteStorage kS3Storage = {
    .make = s3::MakeStore,
    .main_scheme = "s3",
    .is_object_store = true,
    .authority = "bucket",
    .refused_in_authority = "credentials or a port",
    .credentials_hint =
        "Write s3a://bucket/path, and set fs.s3a.access.key, fs.s3a.secret.key and "
        "fs.s3a.endpoint, or the AWS environment variables.",
};

}  // namespace skep
