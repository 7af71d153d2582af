#include "fs/webhdfs_client.h"

#include <algorithm>
#include <array>

#include <boost/url/encode.hpp>
#include <boost/url/rfc/unreserved_chars.hpp>
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/module.h"
#include "fs/paths.h"
#include "fs/requests.h"
#include "fs/webhdfs_settings.h"

namespace skep::webhdfs {
namespace {

using Json = nlohmann::json;

// Whether the name node stands by or only observes, so that another must be asked.
bool IsNotActive(const Reply& reply) {
  return reply.code == "StandbyException" || reply.code == "ObserverRetryOnActiveException";
}

// Whether HttpFS could not reach the cluster behind it.
bool IsNetworkException(std::string_view name) {
  constexpr auto kNames = std::to_array<std::string_view>(
      {"BlockMissingException", "ConnectException", "ConnectTimeoutException", "EOFException",
       "InterruptedIOException", "NoRouteToHostException", "SocketException",
       "SocketTimeoutException", "UnknownHostException"});
  return std::ranges::count(kNames, name) > 0;
}

void ReadException(HttpResponse& response) {
  const Json body = Json::parse(response.body, nullptr, /*allow_exceptions=*/false);
  const auto member = [&](const char* name) {
    const Json::json_pointer pointer(fmt::format("/RemoteException/{}", name));
    const bool present = body.contains(pointer) && body.at(pointer).is_string();
    return present ? body.at(pointer).get<std::string>() : "";
  };
  Reply& reply = response.reply;
  reply.code = member("exception");
  reply.message = member("message");
  reply.message.erase(std::min(reply.message.find('\n'), reply.message.size()));  // A stack trace.
  if (IsNotActive(reply) || reply.code == "RetriableException") {
    reply.status = 503;
  }
  // HttpFS answers 500 for each exception for which a name node answers 403.
  reply.is_lasting = reply.status == 500 && !reply.code.empty() && !IsNetworkException(reply.code);
}

HttpResponse SendOnce(const HttpRequest& request) {
  static const auto kSend = reinterpret_cast<decltype(&SkepSendHttpRequest)>(
      LoadModuleEntry(SKEP_HTTP_MODULE, "SkepSendHttpRequest", "the WebHDFS client"));
  HttpResponse response;
  kSend(request, response, AreRequestsAbandoned);
  if (response.reply.status >= 400) {
    ReadException(response);
  }
  // A server's complaint may quote the URL.
  constexpr std::string_view kToken = "delegation=";
  std::string& message = response.reply.message;
  for (std::size_t at = message.find(kToken); at != std::string::npos;
       at = message.find(kToken, at)) {
    at += kToken.size();
    message.replace(at, message.find_first_of("& ", at) - at, "***");
  }
  return response;
}

// A name node leaves a '+' in the path as it is, and some data nodes take that for a space.
HttpResponse AskDataNode(std::string url, const Request& request) {
  for (std::size_t plus = url.find('+'); plus < url.find('?'); plus = url.find('+')) {
    url.replace(plus, 1, "%2B");
  }
  return SendOnce({request.method, std::move(url), request.body_file, request.body_size});
}

template <class Read>
auto ReadAnswer(const std::string& path, const std::string& body, const Read& read) {
  try {
    return read(Json::parse(body));
  } catch (const Json::exception&) {
    throw Error(ErrorCode::kIo, fmt::format("the answer about {} is not one of WebHDFS", path),
                "Check that the address is the name node's web address.");
  }
}

FileInfo InfoOf(const std::string& listed, const Json& status) {
  const auto name = status.at("pathSuffix").get<std::string>();
  return {name.empty() ? listed : JoinPath(listed, name),
          status.at("length").get<std::int64_t>(),
          status.at("type") == "DIRECTORY",
          nullptr,
          status.value("modificationTime", std::int64_t{0}) * 1'000'000,
          status.value("fileId", std::uint64_t{0})};
}

}  // namespace

HttpResponse Client::AskNameNode(const std::string& path, const Request& request) {
  const std::vector<std::string> name_nodes = NameNodesOf(settings_, path);
  std::size_t current = name_node_;
  const std::string& name_node = name_nodes[current % name_nodes.size()];
  HttpResponse response =
      SendOnce({.method = request.method,
                .url = fmt::format("{}/webhdfs/v1{}?op={}{}", name_node, EncodePath(path),
                                   request.operation, UserParameters(settings_)),
                .authorization = AuthorizationFor(settings_, name_node)});
  if (IsTransient(response.reply) && response.reply.code != "RetriableException") {
    name_node_.compare_exchange_strong(current, current + 1);
  }
  return response;
}

// Some releases decode a path twice for some operations (HDFS-14423). They would report a
// partition as missing, or put a file under another name.
HttpResponse Client::AskAbout(const std::string& path, const Request& request) {
  if (path.find_first_of("%+") == std::string::npos) {
    return AskNameNode(path, request);
  }
  const std::vector<std::string> cluster = NameNodesOf(settings_, path);
  std::unique_lock lock(mutex_);
  if (!decodes_twice_.contains(cluster)) {
    // The refusal names the path as the server understood it. "%41" decodes to "A".
    HttpResponse probe = AskNameNode(JoinPath(RootOf(path), ".skep-%41"), {"GET", "GETFILESTATUS"});
    if (IsTransient(probe.reply)) {
      return probe;
    }
    decodes_twice_[cluster] = probe.reply.message.find(".skep-A") != std::string::npos;
  }
  if (decodes_twice_[cluster]) {
    throw Error(ErrorCode::kIo,
                fmt::format("cannot reach {}: this WebHDFS server misreads paths that hold '%' or "
                            "'+' (HDFS-14423)",
                            path),
                "Upgrade Hadoop, or give the address of an HttpFS gateway instead.");
  }
  lock.unlock();
  return AskNameNode(path, request);
}

HttpResponse Client::Attempt(const std::string& path, const Request& request) {
  HttpResponse response = AskAbout(path, request);
  if (!response.location.empty()) {
    return AskDataNode(response.location, request);
  }
  if (response.reply.ok() && request.body_file >= 0) {
    response.reply = {400, "", "the name node named no data node"};
  }
  return response;
}

HttpResponse Client::AttemptRead(const std::string& path, std::int64_t offset,
                                 std::int64_t length) {
  const auto request_at = [&](std::int64_t start) {
    return Request{"GET", fmt::format("OPEN&offset={}&length={}", start, length)};
  };
  HttpResponse response = Attempt(path, request_at(offset));
  if (response.reply.message.find("out of the range") == std::string::npos) {
    return response;
  }
  // While a file is being written, the name node sends nobody to its last block. But any data node
  // will read from there, so the way is asked to the start of the file.
  constexpr std::string_view kStart = "&offset=0";
  HttpResponse way = AskAbout(path, request_at(0));
  const std::size_t start = way.location.rfind(kStart);
  if (start == std::string::npos) {
    return IsTransient(way.reply) ? way : response;
  }
  way.location.replace(start, kStart.size(), fmt::format("&offset={}", offset));
  return AskDataNode(way.location, request_at(offset));
}

HttpResponse Client::AttemptWithRetries(const std::string& path, const Request& request) {
  HttpResponse response;
  SendWithRetries(settings_, [&](int /*earlier*/) {
    response = Attempt(path, request);
    return response.reply;
  });
  return response;
}

void Require(std::string_view action, const std::string& path, const Reply& reply) {
  if (reply.ok()) {
    return;
  }
  std::string hint;
  if (reply.status == 401) {
    hint =
        "It wants a Kerberos ticket that it can check. Give its site files with --config DIR, or "
        "set hadoop.security.authentication=kerberos.";
  } else if (reply.code == "AccessControlException") {
    hint =
        "Check the permissions there. Without Kerberos, HADOOP_USER_NAME says whom Skep acts as.";
  }
  throw RequestError(action, path, reply, hint);
}

std::string EncodeText(std::string_view text) {
  return boost::urls::encode(text, boost::urls::unreserved_chars + '/');
}

std::string EncodePath(std::string_view path) {
  return IsRoot(path) ? "/" : EncodeText(path.substr(RootOf(path).size()));
}

FileInfo ParseStatus(const std::string& path, const std::string& body) {
  return ReadAnswer(path, body,
                    [&](const Json& json) { return InfoOf(path, json.at("FileStatus")); });
}

bool ParseListing(const std::string& path, const std::string& body, Listing& entries) {
  return ReadAnswer(path, body, [&](const Json& json) {
    const Json& page = json.at("DirectoryListing");
    for (const Json& status : page.at("partialListing").at("FileStatuses").at("FileStatus")) {
      entries.push_back(InfoOf(path, status));
    }
    return page.at("remainingEntries").get<std::int64_t>() > 0;
  });
}

std::string ParseOwnership(const std::string& path, const std::string& body, bool& has_acl) {
  return ReadAnswer(path, body, [&](const Json& json) {
    const Json& status = json.at("FileStatus");
    has_acl = status.value("aclBit", false);
    Json ownership;
    // An encryption zone, an erasure code and a storage policy are handed down as an ACL is.
    for (const char* name :
         {"owner", "group", "permission", "encBit", "ecPolicy", "storagePolicy"}) {
      ownership[name] = status.value(name, Json());
    }
    return ownership.dump();
  });
}

Access ParseAccess(const std::string& path, const std::string& body) {
  return ReadAnswer(path, body, [](const Json& json) {
    const Json& status = json.at("FileStatus");
    const auto mode = std::strtoul(status.value("permission", "700").c_str(), nullptr, 8);
    return Access{status.value("group", ""), static_cast<unsigned>(mode),
                  status.value("aclBit", false), status.value("encBit", false)};
  });
}

bool ParseSuccess(const std::string& path, const std::string& body) {
  return body.empty() ||
         ReadAnswer(path, body, [](const Json& json) { return json.at("boolean").get<bool>(); });
}

}  // namespace skep::webhdfs
