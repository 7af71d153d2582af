// Both ends of Thrift's SASL transport, with the mechanisms PLAIN and GSSAPI.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "net/gssapi.h"
#include "net/socket.h"

namespace skep {

// What a client that speaks SASL sends first.
inline constexpr char kSaslFirstByte = 1;
inline constexpr const char* kLoginRefusal = "the user name or the password is wrong";
inline constexpr const char* kKerberosRefusal =
    "this server does not use Kerberos: log in with a user name and a password";
inline constexpr const char* kKerberosDemand = "this server admits only logins with Kerberos";

struct Credentials {
  std::string user;
  std::string password;
};

// Levels of protection, as a set of GSSAPI's bits.
using Protections = unsigned;
inline constexpr Protections kAuthentication = 1;
inline constexpr Protections kIntegrity = 2;
inline constexpr Protections kPrivacy = 4;
inline constexpr Protections kAnyProtection = kAuthentication | kIntegrity | kPrivacy;

// From a list of Hive's names (auth, auth-int, auth-conf) or Hadoop's. An empty one allows any.
Protections ParseProtections(std::string_view list);

// What follows a handshake: frames, which are signed or encrypted if that was agreed.
class SaslStream {
 public:
  // The socket must outlive it.
  explicit SaslStream(Socket& socket) : socket_(socket) {}
  SaslStream(Socket& socket, std::unique_ptr<GssContext> context, Protections chosen,
             std::size_t largest_frame);

  // Appends `count` bytes. Throws if a frame is larger than `most_bytes`.
  void Read(std::string& out, std::size_t count, std::size_t most_bytes);
  bool is_between_frames() const { return left_ == 0; }
  void Write(std::string_view message);

 private:
  Socket& socket_;
  std::unique_ptr<GssContext> context_;  // Null if frames are plain.
  bool encrypts_ = false;
  std::size_t largest_piece_ = 0;
  std::string unwrapped_;
  std::size_t left_ = 0;  // Of the frame.
};

// These two throw with the server's reason if it refuses. The second takes the strongest protection
// that both ends allow.
SaslStream OfferPassword(Socket& socket, const Credentials& credentials);
SaslStream OfferKerberos(Socket& socket, const KerberosLogin& login, const std::string& service,
                         const std::string& host, Protections acceptable);

struct SaslRules {
  std::function<bool(const Credentials&)> admit;  // Null refuses every password.
  std::optional<KerberosLogin> kerberos;
  Protections protections = kAnyProtection;
};

// Sets `user`. Tells the client why it is refused, and then throws.
SaslStream AcceptSasl(Socket& socket, const SaslRules& rules, std::string& user);
// Reads the client's opening, tells it why it is refused, and then throws.
[[noreturn]] void TurnAwaySasl(Socket& socket, const std::string& reason);

}  // namespace skep
