// The boundary of the module that holds GSSAPI.
#pragma once

#include <cstddef>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>

namespace skep {

// Who this process is. With no keytab, that is whoever has the ticket cache.
struct KerberosLogin {
  std::string keytab;
  std::string principal;  // Empty for the keytab's first, or the cache's own.
};

// All that the module throws.
class [[gnu::visibility("default")]] GssFailure : public std::runtime_error {
 public:
  enum class Cause { kOther, kNoTicket, kExpired, kUnknownService };

  GssFailure(Cause cause, const std::string& message) : runtime_error(message), cause_(cause) {}
  Cause cause() const { return cause_; }

 private:
  Cause cause_;
};

// One end of one exchange. For one thread at a time.
class GssContext {
 public:
  virtual ~GssContext() = default;

  // Takes the other end's token, and returns the next to send, which may be empty.
  virtual std::string Step(std::string_view token) = 0;
  virtual bool is_established() const = 0;

  // The rest is for an established one. The client's principal, as the name of a user.
  virtual std::string ClientUser() const = 0;
  virtual std::string Wrap(std::string_view message, bool encrypt) = 0;
  virtual std::string Unwrap(std::string_view token, bool must_be_encrypted) = 0;
};

// Safe to share between threads. In a principal, _HOST stands for a host's full name.
class Gssapi {
 public:
  virtual ~Gssapi() = default;

  // A keytab's tickets are got again as they age. A cache's are renewed while they can be.
  virtual std::unique_ptr<GssContext> Initiate(const KerberosLogin& login,
                                               const std::string& service,
                                               const std::string& host) = 0;
  // Takes a ticket for any principal of the keytab. The login's must be among them.
  virtual std::unique_ptr<GssContext> Accept(const KerberosLogin& login) = 0;
  virtual std::string OwnUser(const KerberosLogin& login) = 0;
};

}  // namespace skep

extern "C" [[gnu::visibility("default")]] skep::Gssapi* SkepGssapi();
