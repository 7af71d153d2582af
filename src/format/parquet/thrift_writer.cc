#include "format/parquet/thrift_writer.h"

#include <memory>

#include <thrift/protocol/TCompactProtocol.h>
#include <thrift/transport/TTransport.h>

namespace skep::parquet {
namespace {

class ByteSink final : public duckdb_apache::thrift::transport::TTransport {
 public:
  explicit ByteSink(std::string& out) : out_(out) {}

  void write_virt(const std::uint8_t* bytes, std::uint32_t size) override {
    out_.append(reinterpret_cast<const char*>(bytes), size);
  }

 private:
  std::string& out_;
};

}  // namespace

void AppendThrift(std::string& out, const duckdb_apache::thrift::TBase& structure) {
  duckdb_apache::thrift::protocol::TCompactProtocolT<ByteSink> protocol(
      std::make_shared<ByteSink>(out));
  structure.write(&protocol);
}

}  // namespace skep::parquet
