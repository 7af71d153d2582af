#include "server/hiveserver/client_channel.h"

#include <utility>

#include <fmt/format.h>
#include <thrift/protocol/TBinaryProtocol.h>
#include <thrift/transport/TTransport.h>

#include "net/kerberos.h"
#include "net/sasl.h"
#include "server/http.h"
#include "server/thrift_message.h"
#include "skep/error.h"

namespace skep::server::hiveserver {
namespace {

constexpr std::chrono::seconds kConnectTime{30};
constexpr std::size_t kLargestReply = INT32_MAX;

// Gathers a call, exchanges it for the whole reply when it is flushed, and gives that out.
class ClientChannel final : public apache::thrift::transport::TTransport {
 public:
  explicit ClientChannel(ServerUrl url)
      : TTransport(std::make_shared<apache::thrift::TConfiguration>(INT32_MAX)),
        url_(std::move(url)) {}

  void write_virt(const std::uint8_t* bytes, std::uint32_t size) override {
    request_.append(reinterpret_cast<const char*>(bytes), size);
  }

  std::uint32_t read_virt(std::uint8_t* bytes, std::uint32_t size) override {
    const std::size_t count = unread_.copy(reinterpret_cast<char*>(bytes), size);
    unread_.remove_prefix(count);
    return static_cast<std::uint32_t>(count);
  }

  void flush() override {
    const std::string request = std::exchange(request_, {});
    if (lost_) {
      throw Error(ErrorCode::kIo, "the connection to the server has been lost", "Connect again.");
    }
    try {
      reply_ = Exchange(request);
      unread_ = reply_;
    } catch (const Error&) {
      socket_.reset();
      lost_ = url_.transport != Transport::kHttp;
      throw;
    }
  }

 private:
  void Connect() {
    stream_.reset();
    socket_ = Socket::Connect(url_.host, url_.port, kConnectTime);
    if (url_.tls) {
      socket_->ConnectTls(TlsContext::ForClient(url_.trust_store, url_.trust_store_password),
                          url_.host);
    }
    if (url_.transport == Transport::kSasl) {
      stream_.emplace(url_.principal.empty() ? OfferPassword(*socket_, url_.credentials)
                                             : OfferKerberos(*socket_, url_.login, url_.principal,
                                                             url_.host, url_.protections));
    }
    socket_->SetTimeLimit(std::nullopt);
  }

  std::string Exchange(const std::string& request) {
    if (!socket_ || (url_.transport == Transport::kHttp && socket_->PeerHasLeft())) {
      Connect();
    }
    if (url_.transport == Transport::kHttp) {
      return Post(request);
    }
    if (stream_) {
      stream_->Write(request);
      return ReadThriftMessage(*stream_, kLargestReply);
    }
    socket_->Write(request);
    return ReadThriftMessage(*socket_, kLargestReply);
  }

  std::string Post(const std::string& request) {
    const bool is_v6 = url_.host.find(':') != std::string::npos;
    const std::string host = is_v6 ? "[" + url_.host + "]" : url_.host;
    WriteHttpPost(
        *socket_, url_.http_path,
        {{"host", fmt::format("{}:{}", host, url_.port)},
         {"content-type", kThriftContentType},
         {"authorization", url_.principal.empty()
                               ? BasicAuthorization(url_.credentials)
                               : NegotiateAuthorization(url_.login, url_.principal, url_.host)},
         {"x-xsrf-header", "true"}},
        request);
    const ReceivedHttp response = ReadHttpResponse(*socket_);
    const std::string status = fmt::format("{} {}", response.status, response.reason);
    if (response.status == 401) {
      if (!url_.principal.empty()) {
        throw Error(ErrorCode::kInvalid,
                    fmt::format("{} refused the Kerberos ticket for the principal {}: {}",
                                url_.host, ShownPrincipal(url_.principal, url_.host), status));
      }
      const bool wants_kerberos = response.Header("www-authenticate").starts_with("Negotiate");
      throw Error(ErrorCode::kInvalid, "the server refused the login: " + status,
                  wants_kerberos ? "For Kerberos, add ;principal=hive/_HOST@REALM to the URL."
                                 : "Check the user name and the password.");
    }
    if (response.status != 200) {
      throw Error(ErrorCode::kIo, "the server answered " + status);
    }
    std::string body = response.read_body(kLargestReply);
    CheckThriftMessage(body);
    if (!response.keeps_connection) {
      socket_.reset();
    }
    return body;
  }

  const ServerUrl url_;
  std::unique_ptr<Socket> socket_;
  std::optional<SaslStream> stream_;
  bool lost_ = false;
  std::string request_;
  std::string reply_;
  std::string_view unread_;  // In `reply_`.
};

}  // namespace

std::unique_ptr<tcli::HiveServerClient> MakeClient(const ServerUrl& url) {
  using Protocol = apache::thrift::protocol::TBinaryProtocol;
  return std::make_unique<tcli::HiveServerClient>(
      std::make_shared<Protocol>(std::make_shared<ClientChannel>(url)));
}

}  // namespace skep::server::hiveserver
