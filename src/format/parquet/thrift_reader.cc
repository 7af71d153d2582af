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

}  // namespace

std::optional<std::size_t> ParseThrift(std::string_view bytes,
                                       duckdb_apache::thrift::TBase& structure) {
  using duckdb_apache::thrift::protocol::TCompactProtocolT;
  const auto source = std::make_shared<ByteSource>(bytes);
  // The limits keep a damaged length from asking for all memory.
  const auto limit = static_cast<std::int32_t>(std::min<std::size_t>(bytes.size(), INT32_MAX));
  TCompactProtocolT<ByteSource> protocol(source, /*string_limit=*/limit, /*container_limit=*/limit);
  try {
    structure.read(&protocol);
  } catch (const std::exception&) {
    return std::nullopt;
  }
  return bytes.size() - source->left();
}

}  // namespace skep::parquet
