#include "net/address.h"

#include <ifaddrs.h>
#include <netdb.h>

#include <cstring>
#include <memory>

#include <arpa/inet.h>
#include <fmt/format.h>
#include <netinet/in.h>

#include "base/strings.h"
#include "skep/error.h"

namespace skep {
namespace {

constexpr int kAddressBits = 128;
constexpr int kMappingBits = 96;

}  // namespace

std::vector<Address> Address::Resolve(const std::string& host, int port) {
  const addrinfo hints{.ai_flags = AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
  addrinfo* first = nullptr;
  if (const int code = getaddrinfo(host.c_str(), std::to_string(port).c_str(), &hints, &first);
      code != 0) {
    throw Error(ErrorCode::kIo,
                fmt::format("cannot find the host {}: {}", host, gai_strerror(code)));
  }
  const std::unique_ptr<addrinfo, void (*)(addrinfo*)> owner(first, freeaddrinfo);
  std::vector<Address> addresses;
  for (const addrinfo* entry = first; entry != nullptr; entry = entry->ai_next) {
    sockaddr_storage storage{};
    std::memcpy(&storage, entry->ai_addr, entry->ai_addrlen);
    addresses.emplace_back(storage);
  }
  return addresses;
}

Address Address::OfSocket(int descriptor) {
  sockaddr_storage storage{};
  socklen_t size = sizeof storage;
  getsockname(descriptor, reinterpret_cast<sockaddr*>(&storage), &size);
  return Address(storage);
}

socklen_t Address::size() const {
  return storage_.ss_family == AF_INET ? sizeof(sockaddr_in) : sizeof(sockaddr_in6);
}

std::array<std::uint8_t, 16> Address::Bytes() const {
  std::array<std::uint8_t, 16> bytes{};
  if (storage_.ss_family == AF_INET) {
    bytes[10] = bytes[11] = 0xff;
    std::memcpy(&bytes[12], &reinterpret_cast<const sockaddr_in*>(get())->sin_addr, 4);
  } else {
    std::memcpy(bytes.data(), &reinterpret_cast<const sockaddr_in6*>(get())->sin6_addr, 16);
  }
  return bytes;
}

int Address::Port() const {
  return ntohs(storage_.ss_family == AF_INET
                   ? reinterpret_cast<const sockaddr_in*>(get())->sin_port
                   : reinterpret_cast<const sockaddr_in6*>(get())->sin6_port);
}

bool Address::IsIpv4() const {
  return Network("0.0.0.0/0").Contains(*this);
}

bool Address::IsLoopback() const {
  return Network("127.0.0.0/8").Contains(*this) || Network("::1").Contains(*this);
}

bool Address::IsOfThisMachine() const {
  if (IsLoopback()) {
    return true;
  }
  ifaddrs* first = nullptr;
  if (getifaddrs(&first) != 0) {
    throw Error(ErrorCode::kIo, "cannot list this machine's addresses");
  }
  const std::unique_ptr<ifaddrs, void (*)(ifaddrs*)> owner(first, freeifaddrs);
  for (const ifaddrs* entry = first; entry != nullptr; entry = entry->ifa_next) {
    const int family = entry->ifa_addr != nullptr ? entry->ifa_addr->sa_family : AF_UNSPEC;
    if (family == AF_INET || family == AF_INET6) {
      sockaddr_storage storage{};
      std::memcpy(&storage, entry->ifa_addr,
                  family == AF_INET ? sizeof(sockaddr_in) : sizeof(sockaddr_in6));
      if (Address(storage).Bytes() == Bytes()) {
        return true;
      }
    }
  }
  return false;
}

std::string Address::Host() const {
  std::array<char, NI_MAXHOST> host{};
  getnameinfo(get(), size(), host.data(), host.size(), nullptr, 0, NI_NUMERICHOST);
  return host.data();
}

std::string Address::HostAndPort() const {
  return storage_.ss_family == AF_INET ? fmt::format("{}:{}", Host(), Port())
                                       : fmt::format("[{}]:{}", Host(), Port());
}

Network::Network(const std::string& text) {
  const std::size_t slash = text.find('/');
  const std::string host = text.substr(0, slash);
  const bool is_v4 = inet_pton(AF_INET, host.c_str(), &bytes_[12]) == 1;
  const int skipped = is_v4 ? kMappingBits : 0;
  const std::int64_t bits = slash == std::string::npos
                                ? kAddressBits - skipped
                                : ParseInt64(text.substr(slash + 1)).value_or(-1);
  if (is_v4) {
    bytes_[10] = bytes_[11] = 0xff;
  }
  if ((!is_v4 && inet_pton(AF_INET6, host.c_str(), bytes_.data()) != 1) || bits < 0 ||
      bits > kAddressBits - skipped) {
    throw Error(ErrorCode::kInvalid,
                fmt::format("'{}' is not an address, or a range such as 10.1.0.0/16", text));
  }
  bits_ = skipped + static_cast<int>(bits);
}

bool Network::Contains(const Address& address) const {
  const std::array<std::uint8_t, 16> other = address.Bytes();
  for (int bit = 0; bit < bits_; ++bit) {
    if (((bytes_[bit / 8] ^ other[bit / 8]) & (0x80 >> (bit % 8))) != 0) {
      return false;
    }
  }
  return true;
}

}  // namespace skep
