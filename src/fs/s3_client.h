// The boundary of the module that holds the AWS SDK. Each call is one attempt at one request, and
// reports failure in its reply.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "fs/object_store.h"
#include "fs/reply.h"

namespace skep::s3 {

// What is left empty is found as the AWS command line would find it.
struct ClientOptions {
  std::string bucket;
  std::string endpoint;
  std::string region;
  bool path_style = false;
  bool anonymous = false;
  std::string access_key;
  std::string secret_key;
  std::string session_token;
  bool requester_pays = false;
  bool deletes_in_batches = true;

  // For new objects. What is left empty is as the bucket's defaults have it.
  Encryption encryption;
  std::map<std::string, std::string> encryption_context;
  std::string acl;
  std::string storage_class;

  auto operator<=>(const ClientOptions&) const = default;
};

struct Object {
  std::string key;
  std::int64_t size = 0;
  std::string tag;    // Changes with the content.
  std::string token;  // Of the upload that made it, if that was Skep's.
  Encryption encryption;
  bool is_ciphertext = false;  // Its writer encrypted it, and the store does not decrypt it.
  std::int64_t modified = 0;   // Milliseconds since 1970. Only in a listing.
};

struct ListRequest {
  std::string prefix;
  bool flat = false;  // Otherwise what lies below a further slash is one key, which ends there.
  int most = 1000;
  std::string continuation;
};

struct Page {
  std::vector<Object> objects;
  std::string continuation;  // Empty on the last page.
};

// For one bucket. Safe to share between threads.
class Client {
 public:
  virtual ~Client() = default;

  virtual Reply List(const ListRequest& request, Page& page) = 0;
  // These two take the object's key, and fill in the rest. Get insists on the tag if there is one.
  virtual Reply Head(Object& object) = 0;
  virtual Reply Get(Object& object, const std::string& http_range, std::string& bytes) = 0;
  virtual Reply Put(const std::string& key, std::string_view content) = 0;
  virtual Reply Delete(const std::string& key) = 0;
  // Up to 1000. If the store refuses one of them, fills in its key.
  virtual Reply DeleteBatch(std::span<const std::string> keys, std::string& refused_key) = 0;

  // Takes the upload's token, and fills in its id. `granted` is how the store says that it will
  // encrypt the object.
  virtual Reply StartUpload(const std::string& key, const Encryption& wanted, Upload& upload,
                            Encryption& granted) = 0;
  virtual Reply UploadPart(const std::string& key, const std::string& upload_id, int number,
                           std::string_view bytes, std::string& tag) = 0;
  // From an object of the same bucket, which must still have its tag. No range means all of it.
  virtual Reply CopyPart(const Object& source, const std::string& http_range,
                         const std::string& key, const std::string& upload_id, int number,
                         std::string& tag) = 0;
  virtual Reply CompleteUpload(const std::string& key, const Upload& upload) = 0;
  virtual Reply AbortUpload(const std::string& key, const std::string& upload_id) = 0;
  virtual Reply ListUploads(const std::string& key, std::vector<std::string>& upload_ids) = 0;
};

}  // namespace skep::s3

// The client is never to be destroyed: the SDK cannot be shut down safely while a process exits.
extern "C" [[gnu::visibility("default")]] skep::s3::Client* SkepMakeS3Client(
    const skep::s3::ClientOptions& options, skep::IsAbandoned is_abandoned);
