// A connection to one Hive metastore, with the TLS and Kerberos that the settings ask for.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include <thrift/transport/TVirtualTransport.h>

#include "base/forks.h"
#include "net/sasl.h"
#include "settings/settings.h"

namespace skep::hms {

// A connection that breaks throws TTransportException, and a login that fails throws Error.
class Transport final : public apache::thrift::transport::TVirtualTransport<Transport> {
 public:
  Transport(const std::string& host, int port, const Settings& settings);

  bool has_kerberos() const { return sasl_.has_value(); }
  bool PeerHasLeft() const { return socket_->PeerHasLeft(); }

  // NOLINTBEGIN(readability-identifier-naming)
  // NOLINTBEGIN(bugprone-derived-method-shadowing-base-method): Thrift finds them by name.
  std::uint32_t read(std::uint8_t* bytes, std::uint32_t size);
  void write(const std::uint8_t* bytes, std::uint32_t size);
  // NOLINTEND(bugprone-derived-method-shadowing-base-method)
  // NOLINTEND(readability-identifier-naming)
  void flush() override;

 private:
  std::unique_ptr<Socket> socket_;
  std::optional<HiddenFromChildren> hidden_;
  std::optional<SaslStream> sasl_;
  std::string request_;
  std::string received_;
};

}  // namespace skep::hms
