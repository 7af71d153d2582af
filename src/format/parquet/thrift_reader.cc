#include "format/parquet/thrift_reader.h"

#include <algorithm>
#include <memory>

#include <thrift/protocol/TCompactProtocol.h>
#include <thrift/transport/TTransport.h>

namespace skep::parquet {
namespace {

// libduckdb does not export Thrift's own TMemoryBuffer.
class ByteSource final : public duckdb_apache::thrift::transport::TTransport {
 public:
  explicit ByteSource(std::string_view bytes) : bytes_(bytes) {}

  std::uint32_t read_virt(std::uint8_t* out, std::uint32_t wanted) override {
    const std::size_t size = bytes_.copy(reinterpret_cast<char*>(out), wanted);
    bytes_.remove_prefix(size);
    return static_cast<std::uint32_t>(size);
  }

  std::size_t left() const { return bytes_.size(); }

 private:
  std::string_view bytes_;
};

using CompactProtocol = duckdb_apache::thrift::protocol::TCompactProtocolT<ByteSource>;

// How many bytes `read` takes. Nullopt if it throws, or returns false.
template <class Read>
std::optional<std::size_t> BytesTaken(std::string_view bytes, const Read& read) {
  const auto source = std::make_shared<ByteSource>(bytes);
  // The limits keep a damaged length from asking for all memory.
  const auto limit = static_cast<std::int32_t>(std::min<std::size_t>(bytes.size(), INT32_MAX));
  CompactProtocol protocol(source, /*string_limit=*/limit, /*container_limit=*/limit);
  try {
    return read(protocol) ? std::optional(bytes.size() - source->left()) : std::nullopt;
  } catch (const std::exception&) {
    return std::nullopt;
  }
}

}  // namespace

std::optional<std::size_t> ParseThrift(std::string_view bytes,
                                       duckdb_apache::thrift::TBase& structure) {
  return BytesTaken(bytes, [&](CompactProtocol& protocol) {
    structure.read(&protocol);
    return true;
  });
}

std::optional<std::size_t> EndOfThriftField(std::string_view bytes, std::int16_t id) {
  return BytesTaken(bytes, [&](CompactProtocol& protocol) {
    std::string name;
    protocol.readStructBegin(name);
    for (std::int16_t found = 0; found != id;) {
      duckdb_apache::thrift::protocol::TType type{};
      protocol.readFieldBegin(name, type, found);
      if (type == duckdb_apache::thrift::protocol::T_STOP) {
        return false;
      }
      protocol.skip(type);
    }
    return true;
  });
}

}  // namespace skep::parquet
