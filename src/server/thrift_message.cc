#include "server/thrift_message.h"

#include <algorithm>

#include <fmt/format.h>
#include <thrift/TApplicationException.h>
#include <thrift/TProcessor.h>
#include <thrift/protocol/TBinaryProtocol.h>
#include <thrift/transport/TBufferTransports.h>

#include "base/strings.h"
#include "skep/error.h"

namespace skep::server {
namespace {

namespace protocol = apache::thrift::protocol;

constexpr int kDeepestNesting = 32;
// A byte on the wire can stand for a struct of hundreds in memory.
constexpr std::size_t kMostElements = 1 << 18;

class MessageWalker {
 public:
  MessageWalker(const ByteSource& source, std::size_t most_bytes)
      : source_(source), most_bytes_(most_bytes) {}

  std::string Walk() {
    const std::uint32_t header = DecodeUint32(Take(4));
    if (header >> 16 != 0x8001) {
      ThrowMalformed("it is not in Thrift's strict binary protocol");
    }
    if (const std::uint32_t kind = header & 0xff;
        kind < protocol::T_CALL || kind > protocol::T_ONEWAY) {
      ThrowMalformed(fmt::format("it is of the unknown kind {}", kind));
    }
    WalkValue(protocol::T_STRING, 0);  // The method.
    WalkValue(protocol::T_I32, 0);     // The call's number.
    WalkValue(protocol::T_STRUCT, 0);
    return std::move(message_);
  }

 private:
  // Zero if it varies.
  static std::size_t WidthOnWire(int type) {
    switch (type) {
      case protocol::T_BOOL:
      case protocol::T_BYTE:
        return 1;
      case protocol::T_I16:
        return 2;
      case protocol::T_I32:
        return 4;
      case protocol::T_I64:
      case protocol::T_DOUBLE:
        return 8;
      default:
        return 0;
    }
  }

  std::string_view Take(std::size_t count) {
    CheckMessageSize(message_.size() + count, most_bytes_);
    source_(message_, count);
    return std::string_view(message_).substr(message_.size() - count);
  }

  int TakeType() { return static_cast<unsigned char>(Take(1).front()); }

  std::size_t TakeCount() {
    const std::size_t count = DecodeUint32(Take(4));
    CheckMessageSize(count, most_bytes_);
    return count;
  }

  void WalkValue(int type, int depth) {
    if (depth > kDeepestNesting) {
      ThrowMalformed("it nests too deeply");
    }
    if (const std::size_t width = WidthOnWire(type); width > 0) {
      Take(width);
    } else if (type == protocol::T_STRING) {
      Take(TakeCount());
    } else if (type == protocol::T_STRUCT) {
      for (int field = TakeType(); field != protocol::T_STOP; field = TakeType()) {
        Take(2);
        WalkValue(field, depth + 1);
      }
    } else if (type == protocol::T_MAP) {
      const int key = TakeType();
      const int value = TakeType();
      for (std::size_t left = TakeCount(); left > 0; --left) {
        WalkValue(key, depth + 1);
        WalkValue(value, depth + 1);
      }
    } else if (type == protocol::T_LIST || type == protocol::T_SET) {
      const int element = TakeType();
      for (std::size_t left = TakeCount(); left > 0; --left) {
        WalkValue(element, depth + 1);
      }
    } else {
      ThrowMalformed(fmt::format("it has a value of the unknown type {}", type));
    }
  }

  const ByteSource& source_;
  const std::size_t most_bytes_;
  std::string message_;
};

}  // namespace

std::string ReadThriftMessage(const ByteSource& source, std::size_t most_bytes) {
  return MessageWalker(source, most_bytes).Walk();
}

std::string ReadThriftMessage(Socket& socket, std::size_t most_bytes) {
  return ReadThriftMessage([&](std::string& out, std::size_t count) { socket.Read(out, count); },
                           most_bytes);
}

void CheckThriftMessage(std::string_view bytes) {
  const ByteSource source = [&](std::string& out, std::size_t count) {
    if (count > bytes.size()) {
      ThrowMalformed("it ends early");
    }
    out += bytes.substr(0, count);
    bytes.remove_prefix(count);
  };
  ReadThriftMessage(source, INT32_MAX);
  if (!bytes.empty()) {
    ThrowMalformed("there are bytes after its end");
  }
}

std::string CallProcessor(apache::thrift::TProcessor& processor, std::string request) {
  using apache::thrift::transport::TMemoryBuffer;
  using Protocol = protocol::TBinaryProtocolT<TMemoryBuffer>;
  const auto size = static_cast<std::uint32_t>(request.size());
  const auto input = std::make_shared<TMemoryBuffer>(
      reinterpret_cast<std::uint8_t*>(request.data()), size, TMemoryBuffer::OBSERVE,
      std::make_shared<apache::thrift::TConfiguration>(INT32_MAX));
  const auto output = std::make_shared<TMemoryBuffer>();
  // A reader that expects other types than were sent finds lengths where the walk found none.
  const auto elements = static_cast<std::int32_t>(std::min<std::size_t>(size, kMostElements));
  if (!processor.process(std::make_shared<Protocol>(input, size, elements, true, true),
                         std::make_shared<Protocol>(output), nullptr)) {
    ThrowMalformed("it is not a call");
  }
  return output->getBufferAsString();
}

std::string FailCall(std::string_view request, const std::string& reason) {
  const auto buffer = std::make_shared<apache::thrift::transport::TMemoryBuffer>();
  buffer->write(reinterpret_cast<const std::uint8_t*>(request.data()),
                static_cast<std::uint32_t>(request.size()));
  protocol::TBinaryProtocol wire(buffer);
  std::string method;
  protocol::TMessageType type = protocol::T_CALL;
  std::int32_t sequence = 0;
  wire.readMessageBegin(method, type, sequence);
  buffer->resetBuffer();
  wire.writeMessageBegin(method, protocol::T_EXCEPTION, sequence);
  apache::thrift::TApplicationException(reason).write(&wire);
  wire.writeMessageEnd();
  return buffer->getBufferAsString();
}

std::string ReadThriftMessage(SaslStream& stream, std::size_t most_bytes) {
  std::string message = ReadThriftMessage(
      [&](std::string& out, std::size_t count) { stream.Read(out, count, most_bytes); },
      most_bytes);
  if (!stream.is_between_frames()) {
    ThrowMalformed("its frame goes on after its end");
  }
  return message;
}

}  // namespace skep::server
