#include "metastore/thrift/transport.h"

#include <functional>
#include <utility>

#include "net/kerberos.h"
#include "skep/error.h"

namespace skep::hms {
namespace {

constexpr std::chrono::seconds kConnectTime{20};
constexpr std::chrono::seconds kReplyTime{600};  // As Hive's own client waits.

void OnSocket(const std::function<void()>& work) {
  try {
    work();
  } catch (const Error& error) {
    throw apache::thrift::transport::TTransportException(error.what());
  }
}

}  // namespace

Transport::Transport(const std::string& host, int port, const Settings& settings) {
  std::optional<TlsContext> tls;
  if (settings.Flag("hive.metastore.use.SSL")) {
    tls = TlsContext::ForClient(settings.Text("hive.metastore.truststore.path"),
                                settings.Text("hive.metastore.truststore.password"));
  }
  OnSocket([&] {
    socket_ = Socket::Connect(host, port, kConnectTime);
    hidden_.emplace(socket_->descriptor());
    if (tls) {
      socket_->ConnectTls(*tls, host);
    }
  });
  if (!settings.Flag("hive.metastore.sasl.enabled")) {
    return;
  }
  try {
    sasl_.emplace(OfferKerberos(*socket_, LoginOf(settings),
                                settings.Text("hive.metastore.kerberos.principal"), host,
                                ParseProtections(settings.Text("hadoop.rpc.protection"))));
  } catch (const Error& error) {
    if (error.code() == ErrorCode::kIo) {
      throw apache::thrift::transport::TTransportException(error.what());
    }
    throw Error(ErrorCode::kMetastore, error.what(), error.hint());
  }
}

std::uint32_t Transport::read(std::uint8_t* bytes, std::uint32_t size) try {
  received_.clear();
  sasl_ ? sasl_->Read(received_, size, INT32_MAX) : socket_->Read(received_, size);
  return received_.copy(reinterpret_cast<char*>(bytes), size);
} catch (const Error& error) {
  throw apache::thrift::transport::TTransportException(error.what());
}

void Transport::write(const std::uint8_t* bytes, std::uint32_t size) {
  request_.append(reinterpret_cast<const char*>(bytes), size);
}

void Transport::flush() {
  const std::string request = std::exchange(request_, {});
  socket_->SetTimeLimit(kReplyTime);
  OnSocket([&] { sasl_ ? sasl_->Write(request) : socket_->Write(request); });
}

}  // namespace skep::hms
