// What a cluster hands over is read or refused: an export's description, a site file, a trust
// store, and the properties of partition projection.
#include <sys/mman.h>
#include <unistd.h>

#include <openssl/x509.h>

#include "base/strings.h"
#include "fuzz/properties.h"
#include "layout/partition_projection.h"
#include "metastore/thrift/export_metadata.h"
#include "net/trust_store.h"
#include "settings/site_files.h"

namespace skep::fuzz {
namespace {

// The input is "name=value" pairs, with tildes between.
void CheckProjection(std::string_view input) {
  Table table{
      .partition_columns = {{"p", input.size() % 2 == 0 ? TypeKind::kString : TypeKind::kDate}},
      .location = "/t"};
  for (const std::string& pair : Split(input, '~')) {
    table.properties[pair.substr(0, pair.find('='))] = pair.substr(pair.find('=') + 1);
  }
  Accepts([&] {
    const PartitionProjection projection(table, Int128{1'700'000'000} * 1'000'000'000);
    const std::int64_t count = projection.column(0).count().value_or(0);
    for (const std::int64_t index : {std::int64_t{0}, count - 1}) {
      if (count > 0) {
        const ProjectedValue value = projection.column(0).At(index);
        projection.PartitionOf(std::array{&value});
      }
    }
  });
}

}  // namespace

void CheckClusterFiles(std::string_view input) {
  const std::string bytes = WithBytes(input);
  Accepts([&] { DecodeExportMetadata(bytes, "/file"); });
  CheckProjection(input);

  const int file = memfd_create("fuzz", 0);
  Require(write(file, bytes.data(), bytes.size()) == std::ssize(bytes), "cannot write the input");
  const std::string path = "/proc/self/fd/" + std::to_string(file);
  // An include would name a file of the machine.
  if (bytes.find("href") == std::string::npos) {
    Accepts([&] { ReadSiteFiles({path}, {}); });
  }
  const std::unique_ptr<X509_STORE, decltype(&X509_STORE_free)> store(X509_STORE_new(),
                                                                      X509_STORE_free);
  Accepts([&] { LoadTrustStore(store.get(), path, ""); });
  close(file);
}

}  // namespace skep::fuzz
