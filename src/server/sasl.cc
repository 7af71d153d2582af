#include "server/sasl.h"

#include <algorithm>

#include "base/strings.h"
#include "server/thrift_message.h"
#include "skep/error.h"

namespace skep::server {
namespace {

enum class SaslStatus : char { kStart = kSaslFirstByte, kOk, kBad, kError, kComplete };

struct SaslStep {
  SaslStatus status;
  std::string payload;
};

std::size_t ReadFrameSize(Socket& socket, std::size_t most_bytes) {
  std::string bytes;
  socket.Read(bytes, 4);
  CheckMessageSize(DecodeUint32(bytes), most_bytes);
  return DecodeUint32(bytes);
}

SaslStep ReadStep(Socket& socket) {
  constexpr std::size_t kMostStepBytes = 64 << 10;
  std::string first;
  socket.Read(first, 1);
  SaslStep step{static_cast<SaslStatus>(first.front())};
  if (step.status < SaslStatus::kStart || step.status > SaslStatus::kComplete) {
    ThrowMalformed("it is not part of a SASL handshake");
  }
  socket.Read(step.payload, ReadFrameSize(socket, kMostStepBytes));
  return step;
}

std::string EncodeStep(SaslStatus status, std::string_view payload) {
  std::string bytes(1, static_cast<char>(status));
  AppendUint32(bytes, payload.size());
  return bytes.append(payload);
}

[[noreturn]] void RefuseSasl(Socket& socket, const std::string& reason) {
  socket.Write(EncodeStep(SaslStatus::kBad, reason));
  throw Error(ErrorCode::kInvalid, reason);
}

}  // namespace

std::string AcceptSasl(Socket& socket, const std::function<bool(const Credentials&)>& admit) {
  if (const std::string mechanism = ReadStep(socket).payload; mechanism != "PLAIN") {
    RefuseSasl(socket, mechanism == "GSSAPI" ? kKerberosRefusal
                                             : "the only SASL mechanism that Skep has is PLAIN");
  }
  // Java marks this step as complete, and Python as one of more.
  const SaslStep answer = ReadStep(socket);
  const std::vector<std::string> parts = Split(answer.payload, '\0');
  if ((answer.status != SaslStatus::kOk && answer.status != SaslStatus::kComplete) ||
      parts.size() != 3) {
    RefuseSasl(socket, "the SASL message does not hold a user and a password");
  }
  if (!admit({parts[1], parts[2]})) {
    RefuseSasl(socket, kLoginRefusal);
  }
  socket.Write(EncodeStep(SaslStatus::kComplete, ""));
  return parts[1];
}

void TurnAwaySasl(Socket& socket, const std::string& reason) {
  ReadStep(socket);
  ReadStep(socket);
  RefuseSasl(socket, reason);
}

void OfferSasl(Socket& socket, const Credentials& credentials) {
  const std::string answer = '\0' + credentials.user + '\0' + credentials.password;
  socket.Write(EncodeStep(SaslStatus::kStart, "PLAIN") + EncodeStep(SaslStatus::kComplete, answer));
  const SaslStep verdict = ReadStep(socket);
  if (verdict.status != SaslStatus::kComplete) {
    const bool wants_other = verdict.payload.starts_with("Unsupported mechanism");
    throw Error(ErrorCode::kInvalid, "the server refused the login: " + verdict.payload,
                wants_other ? "It may require Kerberos, which Skep does not support." : "");
  }
}

std::string ReadSaslMessage(Socket& socket, std::size_t most_bytes) {
  std::size_t left = 0;
  const ByteSource frames = [&](std::string& out, std::size_t count) {
    while (count > 0) {
      left = left > 0 ? left : ReadFrameSize(socket, most_bytes);
      if (left == 0) {
        ThrowMalformed("it has an empty frame");
      }
      const std::size_t piece = std::min(count, left);
      socket.Read(out, piece);
      count -= piece;
      left -= piece;
    }
  };
  std::string message = ReadThriftMessage(frames, most_bytes);
  if (left > 0) {
    ThrowMalformed("its frame goes on after its end");
  }
  return message;
}

void WriteSaslMessage(Socket& socket, std::string_view message) {
  std::string frame;
  AppendUint32(frame, message.size());
  socket.Write(frame.append(message));
}

}  // namespace skep::server
