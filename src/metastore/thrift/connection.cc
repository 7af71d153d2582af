#include "metastore/thrift/connection.h"

#include <algorithm>

#include <absl/strings/strip.h>
#include <fmt/format.h>
#include <thrift/TApplicationException.h>
#include <thrift/protocol/TBinaryProtocol.h>

#include "base/process.h"
#include "base/strings.h"
#include "metastore/thrift/transport.h"

namespace skep::hms {
namespace {

namespace thrift = apache::thrift;

constexpr int kDefaultPort = 9083;

bool ChangesNothing(std::string_view method) {
  return method.starts_with("get_") || method.starts_with("show_") || method == "heartbeat";
}

}  // namespace

Connection::Connection(std::string url, Settings settings)
    : url_(std::move(url)), settings_(std::move(settings)) {
  for (const std::string& part : Split(url_, ',')) {
    const std::string_view rest =
        absl::StripSuffix(absl::StripPrefix(Trim(part), "thrift://"), "/");
    const std::size_t colon = rest.ends_with(']') ? std::string_view::npos : rest.rfind(':');
    const std::int64_t port = colon == std::string_view::npos
                                  ? kDefaultPort
                                  : ParseInt64(rest.substr(colon + 1)).value_or(0);
    std::string_view host = rest.substr(0, colon);
    if (host.starts_with('[') && host.ends_with(']')) {
      host = host.substr(1, host.size() - 2);
    }
    if (host.empty() || host.find_first_of("/@;?") != std::string_view::npos || port < 1 ||
        port > UINT16_MAX) {
      throw Error(ErrorCode::kInvalid, "the address of the metastore is malformed",
                  "The form is thrift://host:9083, with commas between several.");
    }
    servers_.push_back({std::string(host), static_cast<int>(port)});
  }
}

void Connection::Connect() {
  std::string failure;
  std::exception_ptr refused_login;
  for (const Server& server : servers_) {
    try {
      const auto transport = std::make_shared<Transport>(server.host, server.port, settings_);
      protocol_ = std::make_shared<thrift::protocol::TBinaryProtocolT<Transport>>(transport);
      was_closed_ = [raw = transport.get()] { return raw->PeerHasLeft(); };
      if (transport->has_kerberos()) {
        return;
      }
      // Hive then acts on files as this user.
      const auto identify = [](Protocol& out) {
        WriteField(out, 1, UserName());
        WriteField(out, 2, Strings());
      };
      Succeeds({Fault::kUnknownMethod}, [&] { ExchangeOnce("set_ugi", identify, nullptr); });
      return;
    } catch (const thrift::TException& error) {
      protocol_.reset();
      failure = error.what();
    } catch (const Error&) {
      protocol_.reset();
      refused_login = std::current_exception();
    }
  }
  if (refused_login) {
    std::rethrow_exception(refused_login);
  }
  throw Error(ErrorCode::kMetastore,
              fmt::format("cannot reach the metastore at {}: {}", url_, failure),
              "Check that it is running. If it wants Kerberos or TLS, give its site files with "
              "--config DIR, or else set hive.metastore.sasl.enabled or hive.metastore.use.SSL.");
}

void Connection::Exchange(const std::string& method, const ArgumentWriter& write,
                          const ResultReader& read) {
  const std::scoped_lock lock(mutex_);
  for (bool may_repeat = ChangesNothing(method);; may_repeat = false) {
    if (!protocol_ || was_closed_()) {
      Connect();
    }
    try {
      return ExchangeOnce(method, write, read);
    } catch (const thrift::TException& error) {
      protocol_.reset();
      if (!may_repeat) {
        throw FaultError(Fault::kNoReply, fmt::format("the metastore at {} did not answer {}: {}",
                                                      url_, method, error.what()));
      }
    }
  }
}

void Connection::ExchangeOnce(const std::string& method, const ArgumentWriter& write,
                              const ResultReader& read) {
  Protocol& protocol = *protocol_;
  protocol.writeMessageBegin(method, thrift::protocol::T_CALL, ++sequence_);
  BeginFields(protocol);
  write(protocol);
  EndFields(protocol);
  protocol.writeMessageEnd();
  protocol.getTransport()->flush();

  std::string name;
  thrift::protocol::TMessageType kind = thrift::protocol::T_REPLY;
  std::int32_t sequence = 0;
  protocol.readMessageBegin(name, kind, sequence);
  if (sequence != sequence_) {
    throw thrift::TException("its reply was to another call");
  }
  std::optional<Fault> fault;
  Wrapped<std::string> message;
  bool has_result = !read;
  if (kind == thrift::protocol::T_EXCEPTION) {
    thrift::TApplicationException exception;
    exception.read(&protocol);
    const bool unknown = exception.getType() == thrift::TApplicationException::UNKNOWN_METHOD;
    fault = unknown ? Fault::kUnknownMethod : Fault::kApplication;
    message.value = exception.what();
  } else {
    const std::span<const Fault> faults = FaultsOf(method);
    for (FieldReader fields(protocol); fields.Next();) {
      const int id = fields.id();
      if (id == 0) {
        has_result = !read || read(fields);
      } else {
        fault = id > 0 && id <= std::ssize(faults) ? faults[id - 1] : Fault::kMeta;
        fields.Read(message);
      }
    }
  }
  protocol.readMessageEnd();
  if (fault || !has_result) {
    throw FaultError(fault.value_or(Fault::kApplication),
                     fmt::format("the metastore refused {}: {}", method,
                                 fault ? message.value : "it gave no result"));
  }
}

bool Connection::IfKnown(const std::string& method,
                         const std::function<void(const std::string&)>& call) {
  const std::scoped_lock lock(mutex_);
  if (!unknown_methods_.contains(method) &&
      Succeeds({Fault::kUnknownMethod}, [&] { call(method); })) {
    return true;
  }
  unknown_methods_.insert(method);
  return false;
}

bool Succeeds(std::initializer_list<Fault> unless, const std::function<void()>& call) {
  try {
    call();
    return true;
  } catch (const FaultError& error) {
    if (std::ranges::count(unless, error.fault()) == 0) {
      throw;
    }
    return false;
  }
}

}  // namespace skep::hms
