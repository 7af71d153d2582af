// What an object store has in place of renaming: an upload is invisible until it is completed.
// Paths are whole URLs. Every call can be repeated, by any process, and failures throw kIo.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace skep {

// How a store encrypts an object at rest.
struct Encryption {
  // In order of strength. With the last two, only those who may use the key can read the object.
  enum class Kind { kNone, kStoreKey, kKmsKey, kKmsKeyTwice };

  Kind kind = Kind::kNone;
  std::string key;  // Names a KMS key. Empty for the account's default one.

  auto operator<=>(const Encryption&) const = default;
};

// The stronger kind of the two, with the key of `preferred` if it names one.
inline Encryption Stronger(const Encryption& preferred, const Encryption& other) {
  return {preferred.kind < other.kind ? other.kind : preferred.kind,
          preferred.key.empty() ? other.key : preferred.key};
}

struct Upload {
  std::string id;
  std::string token;               // Kept with the object, to show which upload made it.
  std::vector<std::string> parts;  // The store's tag for each.
};

// Safe to share between threads.
class ObjectStore {
 public:
  virtual ~ObjectStore() = default;

  // Throws if the object is gone.
  virtual Encryption EncryptionOf(const std::string& path) = 0;

  // No one else may be uploading to `path`. The object is encrypted as the settings say, but no
  // more weakly than `at_least`.
  virtual Upload StartUpload(const std::string& path, const Encryption& at_least) = 0;
  // Returns the part's tag. Parts count from 1, and all but the last must have at least 5 MB.
  virtual std::string UploadPart(const std::string& path, const std::string& upload_id, int number,
                                 std::string_view bytes) = 0;
  // Has the store fill an upload with the content of another object in the same bucket. False if it
  // cannot.
  virtual bool CopyParts(const std::string& /*from*/, const std::string& /*path*/,
                         Upload& /*upload*/) {
    return false;
  }
  virtual void CompleteUpload(const std::string& path, const Upload& upload) = 0;
  // Aborts it, or deletes the object if it was completed.
  virtual void UndoUpload(const std::string& path, const Upload& upload) = 0;
  // For uploads whose ids are lost.
  virtual void AbortUploads(const std::string& path) = 0;

  // For these three, a path that ends in a slash is a directory's marker.
  virtual bool Exists(const std::string& path) = 0;
  virtual void Put(const std::string& path, std::string_view content) = 0;
  virtual void Delete(std::span<const std::string> paths) = 0;
};

}  // namespace skep
