#include "server/connection.h"

#include <algorithm>

#include "server/http.h"
#include "server/sasl.h"
#include "server/thrift_message.h"
#include "skep/error.h"

namespace skep::server {
namespace {

constexpr std::chrono::seconds kLoginTime{20};
constexpr std::chrono::seconds kMessageTime{120};

// All that a client who is refused may take up.
constexpr std::chrono::seconds kRefusalTime{5};
constexpr int kMostRefusedCalls = 4;
constexpr std::size_t kLargestRefusedCall = 64 << 10;

bool BeginsHttp(char first) {
  return first >= 'A' && first <= 'Z';
}

class Conversation {
 public:
  Conversation(Socket& socket, const Address& address, const PortRules& rules,
               ThriftService& service, const Cancellation& stopping)
      : socket_(socket),
        address_(address),
        rules_(rules),
        service_(service),
        stopping_(stopping),
        peer_{.address = address.Host(), .has_left = [this] { return socket_.PeerHasLeft(); }} {}

  void Run() {
    if (const std::optional<std::string> reason = RefusalOfUser()) {
      TurnAway(*reason);
    }
    // The metastore's clients connect long before their first call.
    AllowTime(rules_.has_logins || rules_.tls ? kLoginTime : rules_.limits.idle);
    if (rules_.tls) {
      socket_.AcceptTls(*rules_.tls);
    }
    if (!rules_.has_logins) {
      return ServeCalls(/*framed=*/false);
    }
    const std::optional<char> first = socket_.Peek();
    if (!first) {
      return;
    }
    if (*first == kSaslFirstByte) {
      peer_.user = AcceptSasl(socket_, [this](const Credentials& given) { return Admits(given); });
      ServeCalls(/*framed=*/true);
    } else if (BeginsHttp(*first)) {
      ServeHttp();
    } else if (rules_.passwords) {
      throw Error(ErrorCode::kInvalid, "NOSASL carries no password, and this server needs one");
    } else {
      ServeCalls(/*framed=*/false);
    }
  }

 private:
  void AllowTime(std::chrono::seconds time) {
    socket_.SetTimeLimit(std::min(time, rules_.limits.idle));
  }

  std::optional<std::string> RefusalOfUser() const {
    if (!rules_.local_users || (!rules_.networks.empty() && !address_.IsOfThisMachine())) {
      return std::nullopt;
    }
    return rules_.local_users->Refusal(socket_.OwnAddress(), address_);
  }

  [[noreturn]] void TurnAway(const std::string& reason) {
    AllowTime(kRefusalTime);
    try {
      ExplainRefusal(reason);
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch)
      // However the explanation ends, the reason is what the log needs.
    }
    throw Error(ErrorCode::kInvalid, reason);
  }

  // In the client's own protocol, so that its user sees more than a closed connection.
  void ExplainRefusal(const std::string& reason) {
    if (rules_.tls) {
      socket_.AcceptTls(*rules_.tls);
    }
    const char first = socket_.Peek().value_or(0);
    if (rules_.has_logins && first == kSaslFirstByte) {
      TurnAwaySasl(socket_, reason);
    }
    if (rules_.has_logins && BeginsHttp(first)) {
      ReadHttpHead(socket_);
      RefuseHttp("403 Forbidden", reason);
    }
    const ByteSource bare = [this](std::string& out, std::size_t count) {
      socket_.Read(out, count);
    };
    // Hive's metastore client ignores the failure of its first call.
    for (int call = 0; call < kMostRefusedCalls && socket_.Peek(); ++call) {
      socket_.Write(FailCall(ReadThriftMessage(bare, kLargestRefusedCall), reason));
    }
  }

  bool Admits(const Credentials& credentials) const {
    stopping_.ThrowIfRequested();
    return !rules_.passwords || rules_.passwords->Admits(credentials);
  }

  // False if the client has left.
  bool AwaitCall() {
    AllowTime(rules_.limits.idle);
    if (!socket_.Peek()) {
      return false;
    }
    stopping_.ThrowIfRequested();
    AllowTime(kMessageTime);
    return true;
  }

  std::string Answer(apache::thrift::TProcessor& processor, std::string request) {
    std::string reply = CallProcessor(processor, std::move(request));
    AllowTime(kMessageTime);
    return reply;
  }

  void ServeCalls(bool framed) {
    const std::size_t most_bytes = rules_.limits.message_bytes;
    const ByteSource bare = [this](std::string& out, std::size_t count) {
      socket_.Read(out, count);
    };
    const auto processor = service_.NewProcessor(peer_);
    while (AwaitCall()) {
      const std::string reply = Answer(*processor, framed ? ReadSaslMessage(socket_, most_bytes)
                                                          : ReadThriftMessage(bare, most_bytes));
      if (!framed) {
        socket_.Write(reply);
      } else if (!reply.empty()) {
        WriteSaslMessage(socket_, reply);
      }
    }
  }

  void ServeHttp() {
    peer_.keeps_connection = false;
    HttpHead request;
    do {
      request = ReadHttpHead(socket_);
      AdmitHttp(request);
      AllowTime(kMessageTime);
      const std::string reply = Answer(*service_.NewProcessor(peer_), ReadHttpCall(request));
      WriteHttp(socket_, {"HTTP/1.1 200 OK", {{"content-type", std::string(kThriftContentType)}}},
                reply);
    } while (!request.ClosesConnection() && AwaitCall());
  }

  void AdmitHttp(const HttpHead& request) {
    if (!request.first_line.starts_with("POST ")) {
      RefuseHttp("405 Method Not Allowed", "this port takes HiveServer2's calls, by POST");
    }
    // A page that the user has open must not be able to call a server on their machine.
    if (request.headers.contains("origin")) {
      RefuseHttp("403 Forbidden", "calls from web pages are not accepted");
    }
    const std::string authorization = request.Header("authorization");
    if (authorization.starts_with("Negotiate")) {
      RefuseHttp("401 Unauthorized", kKerberosRefusal);
    }
    const Credentials credentials = ParseBasicAuthorization(authorization).value_or(Credentials());
    if (!Admits(credentials)) {
      RefuseHttp("401 Unauthorized", kLoginRefusal);
    }
    peer_.user = credentials.user;
  }

  std::string ReadHttpCall(const HttpHead& request) {
    if (request.Header("expect") == "100-continue") {
      socket_.Write("HTTP/1.1 100 Continue\r\n\r\n");
    }
    try {
      std::string body = ReadHttpBody(socket_, request, rules_.limits.message_bytes);
      CheckThriftMessage(body);
      return body;
    } catch (const Error& error) {
      const bool too_large = error.code() == ErrorCode::kLimitExceeded;
      RefuseHttp(too_large ? "413 Content Too Large" : "400 Bad Request", error.what());
    }
  }

  [[noreturn]] void RefuseHttp(const std::string& status, const std::string& reason) {
    HttpHead head{"HTTP/1.1 " + status, {{"connection", "close"}, {"content-type", "text/plain"}}};
    if (status.starts_with("401")) {
      head.headers["www-authenticate"] = "Basic realm=\"Skep\"";
    }
    WriteHttp(socket_, head, reason + "\n");
    throw Error(ErrorCode::kInvalid, reason);
  }

  Socket& socket_;
  const Address& address_;
  const PortRules& rules_;
  ThriftService& service_;
  const Cancellation& stopping_;
  Peer peer_;
};

}  // namespace

void ServeConnection(Socket& socket, const Address& address, const PortRules& rules,
                     ThriftService& service, const Cancellation& stopping) {
  Conversation(socket, address, rules, service, stopping).Run();
}

}  // namespace skep::server
