#include "fs/s3_location.h"

#include <algorithm>

#include "base/strings.h"
#include "fs/paths.h"
#include "fs/requests.h"
#include "fs/s3_settings.h"

namespace skep::s3 {
namespace {

const char* HintFor(const Reply& reply) {
  if (reply.code == "NoSuchBucket") {
    return "Create the bucket, or check fs.s3a.endpoint.";
  }
  if (reply.status == 412) {
    return "The object was replaced while it was being read. Run the statement again.";
  }
  if (reply.code == "InvalidObjectState") {
    return "The object is archived, in Glacier or an archive tier. Restore it, or leave its "
           "partition out of the query.";
  }
  if (reply.code == "AccessControlListNotSupported") {
    return "The bucket has ACLs turned off. RESET fs.s3a.acl.default.";
  }
  if (ToLower(reply.code + reply.message).find("kms") != std::string::npos) {
    return "Check that the KMS key exists for this bucket, and that the credentials may use it. A "
           "copy keeps the key of its original, unless fs.s3a.encryption.key names another.";
  }
  if (reply.status == 400 && reply.message.find("Server Side Encryption") != std::string::npos) {
    return "The object is encrypted with a key of the customer's (SSE-C), which Skep cannot send.";
  }
  return reply.status == 403 ? "Check the credentials, and what they are allowed to do there. If "
                               "the requester pays, set fs.s3a.requester.pays.enabled."
                             : "";
}

}  // namespace

std::string KeyOf(std::string_view path) {
  return std::string(IsRoot(path) ? "" : path.substr(RootOf(path).size() + 1));
}

Location::Location(const Settings& settings, std::string path)
    : settings_(settings),
      path_(std::move(path)),
      key_(KeyOf(path_)),
      options_(OptionsFor(settings, std::string(BaseName(RootOf(path_))))),
      client_(SharedClient(options_)) {}

Reply Location::Try(const Attempt& attempt) const {
  return SendWithRetries(settings_, [&](int /*earlier*/) { return attempt(client_); });
}

void Location::Require(std::string_view action, const Reply& reply) const {
  if (!reply.ok()) {
    throw RequestError(action, path_, reply, HintFor(reply));
  }
}

std::optional<Object> Location::Head() const {
  Object object{key_};
  const Reply reply = Try([&](Client& client) { return client.Head(object); });
  if (reply.status == 404) {
    return std::nullopt;
  }
  Require("look at", reply);
  return object;
}

std::vector<Object> Location::List(bool flat) const {
  std::vector<Object> objects;
  ListRequest request{.prefix = Prefix(), .flat = flat};
  do {
    Page page;
    Send("list", [&](Client& client) { return client.List(request, page); });
    std::ranges::move(page.objects, std::back_inserter(objects));
    request.continuation = std::move(page.continuation);
  } while (!request.continuation.empty());
  // A key that is listed twice must not be read twice.
  std::ranges::sort(objects, {}, &Object::key);
  objects.erase(std::ranges::unique(objects, {}, &Object::key).begin(), objects.end());
  return objects;
}

bool Location::HasKeysBelow() const {
  Page page;
  // A page may be empty without being the last.
  do {
    const ListRequest request{.prefix = Prefix(), .most = 1, .continuation = page.continuation};
    Send("list", [&](Client& client) { return client.List(request, page); });
  } while (page.objects.empty() && !page.continuation.empty());
  return !page.objects.empty();
}

}  // namespace skep::s3
