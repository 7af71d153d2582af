// Logging in with Kerberos, and admitting those who do. Every failure is an Error.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "net/gssapi.h"
#include "settings/settings.h"

namespace skep {

inline constexpr const char* kKeytabSetting = "skep.kerberos.keytab";
inline constexpr const char* kPrincipalSetting = "skep.kerberos.principal";

KerberosLogin LoginOf(const Settings& settings);
bool HadoopUsesKerberos(const Settings& settings);
// The name by which a cluster knows this process's user.
std::string ClusterUser(const Settings& settings);

// Where the ticket cache usually is, if it is a file or directory. Otherwise empty.
std::string TicketCachePath();

// The two ends of an exchange. `service` is a principal, in which _HOST stands for `host`.
std::unique_ptr<GssContext> InitiateKerberos(const KerberosLogin& login, const std::string& service,
                                             const std::string& host);
std::unique_ptr<GssContext> AcceptKerberos(const KerberosLogin& login);

// For messages: the principal, with the host in it.
std::string ShownPrincipal(std::string service, const std::string& host);

// For HTTP: the value of an Authorization header, which is good for one request.
std::string NegotiateAuthorization(const KerberosLogin& login, const std::string& service,
                                   const std::string& host);
// Returns the user whose ticket is in such a value.
std::string AcceptNegotiation(const KerberosLogin& login, std::string_view authorization);

}  // namespace skep
