// Both ends of Thrift's SASL transport, with the PLAIN mechanism.
#pragma once

#include <functional>
#include <string>

#include "server/passwords.h"
#include "server/socket.h"

namespace skep::server {

// What a client that speaks SASL sends first.
inline constexpr char kSaslFirstByte = 1;

// Returns the user. Tells the client why it is refused, and then throws.
std::string AcceptSasl(Socket& socket, const std::function<bool(const Credentials&)>& admit);
// Reads the client's opening, tells it why it is refused, and then throws.
[[noreturn]] void TurnAwaySasl(Socket& socket, const std::string& reason);
// Throws with the server's reason if it refuses.
void OfferSasl(Socket& socket, const Credentials& credentials);

// After the handshake, each message is in one or more frames.
std::string ReadSaslMessage(Socket& socket, std::size_t most_bytes);
void WriteSaslMessage(Socket& socket, std::string_view message);

}  // namespace skep::server
