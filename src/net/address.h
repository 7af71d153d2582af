// IPv4 and IPv6 addresses, and ranges of them.
#pragma once

#include <sys/socket.h>

#include <array>
#include <cstdint>
#include <string>
#include <vector>

namespace skep {

class Address {
 public:
  explicit Address(const sockaddr_storage& storage) : storage_(storage) {}

  // Never empty. Throws kIo if the name is unknown.
  static std::vector<Address> Resolve(const std::string& host, int port = 0);
  // The address that a socket is bound to.
  static Address OfSocket(int descriptor);

  const sockaddr* get() const { return reinterpret_cast<const sockaddr*>(&storage_); }
  socklen_t size() const;
  // An IPv4 address is mapped into IPv6, as a socket for both kinds shows it.
  std::array<std::uint8_t, 16> Bytes() const;

  int Port() const;

  bool IsIpv4() const;  // Mapped or not.
  bool IsLoopback() const;
  // Loopback, or an address of one of this machine's interfaces.
  bool IsOfThisMachine() const;
  std::string Host() const;
  // As in a URL: "127.0.0.1:80" or "[::1]:80".
  std::string HostAndPort() const;

 private:
  sockaddr_storage storage_;
};

class Network {
 public:
  // From "10.1.0.0/16", or a single address. Throws kInvalid.
  explicit Network(const std::string& text);

  bool Contains(const Address& address) const;

 private:
  std::array<std::uint8_t, 16> bytes_{};
  int bits_ = 0;
};

}  // namespace skep
