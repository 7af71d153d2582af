#include "net/kerberos.h"

#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <utility>

#include <fmt/format.h>

#include "base/environment.h"
#include "base/module.h"
#include "base/process.h"
#include "base/strings.h"
#include "skep/error.h"
#include "types/value_text.h"

namespace skep {
namespace {

constexpr std::string_view kNegotiate = "Negotiate ";

Gssapi& Library(const KerberosLogin& login) {
  if (!login.keytab.empty() && access(login.keytab.c_str(), R_OK) != 0) {
    throw Error(ErrorCode::kIo,
                fmt::format("cannot read the keytab {}: {}", login.keytab, std::strerror(errno)));
  }
  static Gssapi* const kLibrary = reinterpret_cast<decltype(&SkepGssapi)>(
      LoadModuleEntry(SKEP_GSSAPI_MODULE, "SkepGssapi", "Kerberos"))();
  return *kLibrary;
}

// Who is talking to whom, for messages.
struct Parties {
  KerberosLogin login;
  std::string service;  // Empty if this is the server.
  std::string host;

  [[noreturn]] void Explain(const GssFailure& failure) const {
    using Cause = GssFailure::Cause;
    constexpr const char* kGetTicket = "Get one with kinit, or give --keytab FILE.";
    const auto error = [&](const std::string& what, std::string hint = {}) {
      return Error(ErrorCode::kInvalid, fmt::format("{} ({})", what, failure.what()),
                   std::move(hint));
    };
    if (service.empty()) {
      throw error(failure.cause() == Cause::kExpired ? "the Kerberos ticket has expired"
                                                     : "the Kerberos ticket is not accepted");
    }
    if (failure.cause() == Cause::kUnknownService) {
      throw error(
          fmt::format("Kerberos does not know the principal {}", ShownPrincipal(service, host)),
          "Check the server's principal, and that _HOST gives the name that it has there.");
    }
    if (failure.cause() == Cause::kExpired && login.keytab.empty()) {
      throw error("the Kerberos ticket has expired", kGetTicket);
    }
    if (failure.cause() == Cause::kNoTicket && login.keytab.empty()) {
      throw error("there is no Kerberos ticket" +
                      (login.principal.empty() ? "" : " for " + login.principal),
                  kGetTicket);
    }
    const std::string what = fmt::format(
        "cannot log in to {} with Kerberos{}{}", host,
        login.principal.empty() ? "" : " as " + ShownPrincipal(login.principal, HostName()),
        login.keytab.empty() ? "" : " from the keytab " + login.keytab);
    if (failure.cause() == Cause::kNoTicket) {
      throw Error(ErrorCode::kInvalid, what + ": it holds no such key",
                  "klist -k shows a keytab's principals.");
    }
    throw error(what);
  }

  decltype(auto) Run(const auto& call) const {
    try {
      return call();
    } catch (const GssFailure& failure) {
      Explain(failure);
    }
  }
};

class ExplainedContext final : public GssContext {
 public:
  ExplainedContext(Parties parties, std::unique_ptr<GssContext> inner)
      : parties_(std::move(parties)), inner_(std::move(inner)) {}

  std::string Step(std::string_view token) override {
    return parties_.Run([&] { return inner_->Step(token); });
  }
  bool is_established() const override { return inner_->is_established(); }
  std::string ClientUser() const override {
    return parties_.Run([&] { return inner_->ClientUser(); });
  }
  std::string Wrap(std::string_view message, bool encrypt) override {
    return Protect([&] { return inner_->Wrap(message, encrypt); });
  }
  std::string Unwrap(std::string_view token, bool must_be_encrypted) override {
    return Protect([&] { return inner_->Unwrap(token, must_be_encrypted); });
  }

 private:
  static std::string Protect(const auto& call) try {
    return call();
  } catch (const GssFailure& failure) {
    throw Error(ErrorCode::kIo, fmt::format("the connection failed: Kerberos: {}", failure.what()));
  }

  const Parties parties_;
  const std::unique_ptr<GssContext> inner_;
};

// A DER element.
std::string Tagged(int tag, const std::string& content) {
  std::string size;
  for (std::size_t rest = content.size(); rest > 0; rest >>= 8) {
    size.insert(0, 1, static_cast<char>(rest));
  }
  if (content.size() >= 0x80) {
    size.insert(0, 1, static_cast<char>(0x80 | size.size()));
  }
  return static_cast<char>(tag) + size + content;
}

// SPNEGO's NegTokenInit (RFC 4178), offering Kerberos alone. The library's own SPNEGO would hide
// why a ticket cannot be had.
std::string InSpnego(const std::string& token) {
  const std::string spnego = Tagged(0x06, "\x2B\x06\x01\x05\x05\x02");
  const std::string kerberos = Tagged(0x06, "\x2A\x86\x48\x86\xF7\x12\x01\x02\x02");
  const std::string offer =
      Tagged(0xA0, Tagged(0x30, kerberos)) + Tagged(0xA2, Tagged(0x04, token));
  return Tagged(0x60, spnego + Tagged(0xA0, Tagged(0x30, offer)));
}

}  // namespace

KerberosLogin LoginOf(const Settings& settings) {
  return {settings.Text(kKeytabSetting), settings.Text(kPrincipalSetting)};
}

bool HadoopUsesKerberos(const Settings& settings) {
  return EqualsIgnoreCase(settings.Text("hadoop.security.authentication"), "kerberos");
}

std::string ClusterUser(const Settings& settings) {
  if (!HadoopUsesKerberos(settings) && !settings.Flag("hive.metastore.sasl.enabled")) {
    return EnvironmentOr("HADOOP_USER_NAME", UserName());
  }
  const KerberosLogin login = LoginOf(settings);
  return Parties{login, "krbtgt", "the cluster"}.Run([&] { return Library(login).OwnUser(login); });
}

std::string TicketCachePath() {
  const std::string name = EnvironmentOr("KRB5CCNAME", fmt::format("/tmp/krb5cc_{}", getuid()));
  const std::string path = name.substr(name.rfind(':') + 1);
  return path.starts_with('/') ? path : "";
}

std::unique_ptr<GssContext> InitiateKerberos(const KerberosLogin& login, const std::string& service,
                                             const std::string& host) {
  const Parties parties{login, service, host};
  return std::make_unique<ExplainedContext>(
      parties, parties.Run([&] { return Library(login).Initiate(login, service, host); }));
}

std::unique_ptr<GssContext> AcceptKerberos(const KerberosLogin& login) try {
  return std::make_unique<ExplainedContext>(Parties{login}, Library(login).Accept(login));
} catch (const GssFailure& failure) {
  throw Error(ErrorCode::kInvalid,
              fmt::format("cannot serve Kerberos{} from the keytab {} ({})",
                          login.principal.empty() ? "" : " as " + login.principal, login.keytab,
                          failure.what()));
}

std::string ShownPrincipal(std::string service, const std::string& host) {
  constexpr std::string_view kHost = "_HOST";
  const std::size_t at = service.find(kHost);
  return at == std::string::npos ? service : service.replace(at, kHost.size(), host);
}

std::string NegotiateAuthorization(const KerberosLogin& login, const std::string& service,
                                   const std::string& host) {
  std::string value(kNegotiate);
  AppendBase64(value, InSpnego(InitiateKerberos(login, service, host)->Step("")));
  return value;
}

std::string AcceptNegotiation(const KerberosLogin& login, std::string_view authorization) {
  const std::unique_ptr<GssContext> context = AcceptKerberos(login);
  // Hive's JDBC driver writes "Negotiate : TOKEN".
  context->Step(DecodeBase64(authorization.substr(authorization.rfind(' ') + 1)).value_or(""));
  if (!context->is_established()) {
    throw Error(ErrorCode::kInvalid, "the request does not hold a Kerberos ticket");
  }
  return context->ClientUser();
}

}  // namespace skep
