// Bytes that claim to be compressed are decoded or refused: LZO, Snappy's framing and Hadoop's.
#include "format/damaged_bytes.h"
#include "format/stream_codec.h"
#include "fuzz/read_rows.h"

namespace skep::fuzz {

void CheckFramedStreams(std::string_view input) {
  const std::string bytes = WithBytes(input);
  const FileSchema schema{.table = "t", .columns = {{"line", TypeKind::kString}}};
  RequireSameInRanges(TextDriver(), schema, bytes, "/file.lzo");
  for (const char* path : {"/file.lzo_deflate", "/file.sz", "/file.snappy"}) {
    ReadRows(TextDriver(), schema, bytes, std::ssize(bytes) + 1, path);
  }
  FileSchema json = schema;
  json.serde = TextSerde::kJson;
  ReadRows(CloudTrailDriver(), json, bytes, std::ssize(bytes) + 1);
  std::string scratch;
  for (const StreamCodec codec : {StreamCodec::kZlib, StreamCodec::kGzip, StreamCodec::kHadoopLz4,
                                  StreamCodec::kHadoopLzo, StreamCodec::kHadoopSnappy}) {
    try {
      DecompressStream(codec, bytes, scratch);
    } catch (const Damage&) {  // NOLINT(bugprone-empty-catch): most are not.
    }
  }
}

}  // namespace skep::fuzz
