// Whole messages of Thrift's binary protocol. Thrift's own readers allocate whatever a length
// claims, so they are only given a message that has arrived and has been walked through.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "net/sasl.h"
#include "net/socket.h"
#include "server/service.h"

namespace skep::server {

// Appends exactly `count` bytes, or throws.
using ByteSource = std::function<void(std::string& out, std::size_t count)>;

// Throws if the message is malformed, nests too deeply, or has more than `most_bytes`.
std::string ReadThriftMessage(const ByteSource& source, std::size_t most_bytes);
std::string ReadThriftMessage(Socket& socket, std::size_t most_bytes);
std::string ReadThriftMessage(SaslStream& stream, std::size_t most_bytes);
// Throws unless `bytes` are exactly one sound message.
void CheckThriftMessage(std::string_view bytes);

// Runs the call in a checked message. The reply is empty for a one-way call.
std::string CallProcessor(apache::thrift::TProcessor& processor, std::string request);
// The reply that fails the call in a checked message, whatever it is.
std::string FailCall(std::string_view request, const std::string& reason);

}  // namespace skep::server
