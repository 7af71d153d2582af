// A SequenceFile or an RCFile is read or refused, with either SerDe and whatever its types.
#include "format/hadoop/container.h"
#include "fuzz/read_rows.h"

namespace skep::fuzz {

// The input is what follows the header, and is also tried as a whole file. Its size chooses the
// order of the columns.
void CheckHadoopFiles(std::string_view input) {
  using enum TypeKind;
  const std::string body = WithBytes(input);
  FileSchema schema{.table = "t",
                    .columns = {{"a", kInt},
                                {"b", kString},
                                {"c", Type::Array(kBigInt)},
                                {"d", Type::Decimal(9, 2)},
                                {"e", kTimestamp},
                                {"f", Type::Map(Type::Char(2), kDouble)},
                                {"g", Type::Struct({{"x", kBoolean}, {"y", kDate}})},
                                {"h", Type::Union({kSmallInt, kBinary})}}};
  for (std::size_t turn = 0; turn < 2; ++turn) {
    for (const bool is_binary : {false, true}) {
      for (const bool has_blocks : {false, true}) {
        hadoop::Header header{.codec = has_blocks ? text::Codec::kSnappy : text::Codec::kNone,
                              .has_blocks = has_blocks,
                              .value_class = std::string(hadoop::kTextClass),
                              .metadata = {{std::string(hadoop::kColumnCountKey), "2"}},
                              .marker = "0123456789abcdef"};
        RequireSameInRanges(SequenceFileDriver(is_binary), schema, EncodeHeader(header) + body);
        header.container = hadoop::Container::kRcFile;
        RequireSameInRanges(RcFileDriver(is_binary), schema, EncodeHeader(header) + body);
      }
    }
    std::ranges::rotate(schema.columns, schema.columns.begin() + std::ssize(body) % 8);
  }
  RequireSameInRanges(SequenceFileDriver(false), schema, body);
  RequireSameInRanges(RcFileDriver(false), schema, body);
}

}  // namespace skep::fuzz
