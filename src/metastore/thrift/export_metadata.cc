#include "metastore/thrift/export_metadata.h"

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

template <class Wire>
std::string ToThriftJson(const Wire& wire) {
  const auto buffer = std::make_shared<TMemoryBuffer>();
  TJSONProtocol protocol(buffer);
  wire.write(&protocol);
  return AsValidUtf8(buffer->getBufferAsString());
}

// A list cannot claim more elements than its text has bytes.
template <class Wire>
Wire FromThriftJson(std::string text) {
  const auto limits =
      std::make_shared<apache::thrift::TConfiguration>(static_cast<int>(16 * text.size() + 1024));
  TJSONProtocol protocol(std::make_shared<TMemoryBuffer>(
      reinterpret_cast<std::uint8_t*>(text.data()), text.size(), TMemoryBuffer::OBSERVE, limits));
  Wire wire;
  wire.read(&protocol);
  wire.sd.location.clear();  // It may be on a file system that Skep does not know.
  return wire;
}

ExportedTable DecodeExport(const nlohmann::json& json) {
  if (!json.at("version").get<std::string>().starts_with("0.")) {
    throw Error(ErrorCode::kUnsupported, "it is of a newer version than Skep knows");
  }
  ExportedTable exported{hms::ReadTable(FromThriftJson<hms::TTable>(json.at("table")))};
  std::vector<hms::TPartition> wires;
  for (const nlohmann::json& partition : json.at("partitions")) {
    wires.push_back(FromThriftJson<hms::TPartition>(partition));
  }
  exported.partitions = hms::ReadPartitions(exported.table, wires);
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
  return nlohmann::ordered_json{
      {"version", kExportVersion}, {"table", ToThriftJson(table)}, {"partitions", partitions}}
      .dump(-1, ' ', /*ensure_ascii=*/true);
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
