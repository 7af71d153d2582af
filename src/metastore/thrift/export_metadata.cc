#include "metastore/thrift/export_metadata.h"

#include <set>

#include <fmt/format.h>
#include <nlohmann/json.hpp>
#include <thrift/protocol/TJSONProtocol.h>
#include <thrift/transport/TBufferTransports.h>

#include "metastore/thrift/descriptions.h"
#include "skep/error.h"
#include "types/utf8.h"

namespace skep {
namespace {

using apache::thrift::protocol::TJSONProtocol;
using apache::thrift::transport::TMemoryBuffer;

constexpr const char* kExportVersion = "0.2";
constexpr const char* kBytesKey = "skep.bytes";

template <class Wire>
std::string ToThriftJson(const Wire& wire) {
  const auto buffer = std::make_shared<TMemoryBuffer>();
  TJSONProtocol protocol(buffer);
  wire.write(&protocol);
  return AsValidUtf8(buffer->getBufferAsString());
}

// Thrift makes room for all the elements that a list claims.
class BoundedJson final : public TJSONProtocol {
 public:
  explicit BoundedJson(std::string& text)
      : TJSONProtocol(std::make_shared<TMemoryBuffer>(reinterpret_cast<std::uint8_t*>(text.data()),
                                                      text.size())),
        bytes_(text.size()) {}

  std::uint32_t readListBegin_virt(apache::thrift::protocol::TType& type,
                                   std::uint32_t& size) override {
    const std::uint32_t read = readListBegin(type, size);
    if (size > bytes_) {
      throw Error(ErrorCode::kCorruptFile, "a list is longer than the text that holds it");
    }
    return read;
  }

 private:
  std::size_t bytes_;
};

template <class Wire>
Wire FromThriftJson(std::string text) {
  BoundedJson protocol(text);
  Wire wire;
  wire.read(&protocol);
  if (!wire.__isset.sd) {
    throw Error(ErrorCode::kCorruptFile, "it does not say how the rows are stored");
  }
  wire.sd.location.clear();  // It may be on a file system that Skep does not know.
  return wire;
}

ExportedTable DecodeExport(const nlohmann::json& json) {
  if (!json.at("version").get<std::string>().starts_with("0.")) {
    throw Error(ErrorCode::kUnsupported, "it is of a newer version than Skep knows");
  }
  ExportedTable exported{hms::ReadTable(FromThriftJson<hms::TTable>(json.at("table")))};
  std::vector<hms::TPartition> wires;
  for (const nlohmann::json& partition :
       json.at("partitions").get_ref<const nlohmann::json::array_t&>()) {
    wires.push_back(FromThriftJson<hms::TPartition>(partition));
  }
  exported.partitions = hms::ReadPartitions(exported.table, wires);
  std::set<std::string> names;
  for (const Partition& partition : exported.partitions) {
    if (!names.insert(partition.name).second) {
      throw Error(ErrorCode::kCorruptFile, "it lists " + partition.name + " twice");
    }
  }
  exported.bytes = json.value(kBytesKey, exported.bytes);
  return exported;
}

}  // namespace

std::string EncodeExportMetadata(const ExportedTable& exported) {
  hms::TTable table;
  hms::Describe(exported.table, table);
  nlohmann::json partitions = nlohmann::json::array();
  for (const Partition& partition : exported.partitions) {
    hms::TPartition wire;
    hms::Describe(exported.table, partition, wire);
    partitions.push_back(ToThriftJson(wire));
  }
  return nlohmann::ordered_json{{"version", kExportVersion},
                                {"table", ToThriftJson(table)},
                                {"partitions", partitions},
                                {kBytesKey, exported.bytes}}
      .dump(-1, ' ', /*ensure_ascii=*/true, nlohmann::json::error_handler_t::replace);
}

ExportedTable DecodeExportMetadata(const std::string& text, const std::string& path) {
  try {
    return DecodeExport(nlohmann::json::parse(text));
  } catch (const std::bad_alloc&) {
    throw;
  } catch (const std::exception& cause) {
    throw Error(ErrorCode::kCorruptFile,
                fmt::format("cannot read {} as an exported table's: {}", path, cause.what()));
  }
}

}  // namespace skep
