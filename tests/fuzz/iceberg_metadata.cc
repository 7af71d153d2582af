// Iceberg's metadata is read or refused, and what is read can be written and read again.
#include "format/iceberg/history.h"
#include "format/iceberg/metadata.h"
#include "fs/memory_file.h"
#include "fuzz/properties.h"

namespace skep::fuzz {

// The input is a metadata file.
void CheckIcebergMetadata(std::string_view input) {
  iceberg::Metadata metadata;
  MemoryFile file("/file", std::string(input));
  if (!Accepts([&] { metadata = iceberg::ReadMetadata(file); })) {
    return;
  }
  Accepts([&] {
    metadata.NameMapping();
    metadata.Ancestry(metadata.Head(iceberg::kMainBranch));
    iceberg::ExpireSnapshots(metadata, {.keep_last = 1});
  });
  if (metadata.format_version == iceberg::kWrittenVersion) {
    const std::string written = iceberg::EncodeMetadata(metadata);
    MemoryFile again("/again", written);
    Require(iceberg::EncodeMetadata(iceberg::ReadMetadata(again)) == written,
            "it changes with each commit");
  }
}

}  // namespace skep::fuzz
