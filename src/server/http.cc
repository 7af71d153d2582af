#include "server/http.h"

#include <charconv>

#include <fmt/format.h>

#include "base/strings.h"
#include "server/thrift_message.h"
#include "types/value_text.h"

namespace skep::server {
namespace {

constexpr std::size_t kLongestHttpLine = 16 << 10;
constexpr int kMostHttpHeaders = 100;
constexpr std::string_view kBasicScheme = "Basic ";

std::size_t ParseHttpLength(std::string_view text, int base) {
  std::uint32_t length = 0;
  const auto [end, failure] = std::from_chars(text.data(), text.data() + text.size(), length, base);
  if (failure != std::errc() || end != text.data() + text.size()) {
    ThrowMalformed("it states no usable length");
  }
  return length;
}

std::map<std::string, std::string> ReadHttpHeaders(Socket& socket) {
  std::map<std::string, std::string> headers;
  for (int count = 0; count <= kMostHttpHeaders; ++count) {
    const std::string line = socket.ReadLine(kLongestHttpLine);
    if (line.empty()) {
      return headers;
    }
    const std::size_t colon = line.find(':');
    if (colon == std::string::npos) {
      ThrowMalformed("an HTTP header has no colon");
    }
    headers[ToLower(line.substr(0, colon))] = Trim(std::string_view(line).substr(colon + 1));
  }
  ThrowMalformed("it has too many HTTP headers");
}

}  // namespace

std::string HttpHead::Header(const std::string& name) const {
  const auto found = headers.find(name);
  return found == headers.end() ? "" : found->second;
}

bool HttpHead::ClosesConnection() const {
  return EqualsIgnoreCase(Header("connection"), "close") ||
         first_line.find("HTTP/1.0") != std::string::npos;
}

HttpHead ReadHttpHead(Socket& socket) {
  return {socket.ReadLine(kLongestHttpLine), ReadHttpHeaders(socket)};
}

std::string ReadHttpBody(Socket& socket, const HttpHead& head, std::size_t most_bytes) {
  std::string body;
  const auto read = [&](std::size_t count) {
    CheckMessageSize(body.size() + count, most_bytes);
    socket.Read(body, count);
    return count;
  };
  if (!EqualsIgnoreCase(head.Header("transfer-encoding"), "chunked")) {
    read(ParseHttpLength(head.Header("content-length"), 10));
    return body;
  }
  while (true) {
    const std::string line = socket.ReadLine(kLongestHttpLine);
    if (read(ParseHttpLength(line.substr(0, line.find(';')), 16)) == 0) {
      ReadHttpHeaders(socket);
      return body;
    }
    if (!socket.ReadLine(kLongestHttpLine).empty()) {
      ThrowMalformed("a chunk is longer than it says");
    }
  }
}

void WriteHttp(Socket& socket, const HttpHead& head, std::string_view body) {
  std::string bytes = head.first_line + "\r\n";
  for (const auto& [name, value] : head.headers) {
    bytes += fmt::format("{}: {}\r\n", name, value);
  }
  bytes += fmt::format("content-length: {}\r\n\r\n", body.size());
  socket.Write(bytes.append(body));
}

std::string BasicAuthorization(const Credentials& credentials) {
  std::string value(kBasicScheme);
  AppendBase64(value, credentials.user + ":" + credentials.password);
  return value;
}

std::optional<Credentials> ParseBasicAuthorization(std::string_view value) {
  if (!EqualsIgnoreCase(value.substr(0, kBasicScheme.size()), kBasicScheme)) {
    return std::nullopt;
  }
  const std::string pair = DecodeBase64(Trim(value.substr(kBasicScheme.size()))).value_or("");
  const std::size_t colon = pair.find(':');
  if (colon == std::string::npos) {
    return std::nullopt;
  }
  return Credentials{pair.substr(0, colon), pair.substr(colon + 1)};
}

}  // namespace skep::server
