#include "format/text/whole_lines.h"

#include "format/losses.h"
#include "format/text/dialect.h"
#include "format/text/text_writer.h"

namespace skep {

FileSchema WholeLinesSchema(const FileSchema& schema) {
  const text::Dialect dialect(schema);
  FileSchema lines{.table = schema.table,
                   .columns = {{text::HeaderLine(schema, dialect), TypeKind::kString}},
                   .properties = {{"serialization.last.column.takes.rest", "true"},
                                  {"serialization.null.format", "\n"},  // Which no line can be.
                                  {"skip.header.line.count", std::to_string(dialect.header_lines)},
                                  {"skip.footer.line.count", std::to_string(dialect.footer_lines)}},
                   .settings = schema.settings};
  lines.settings.Unset("skep.text.strict");
  // Any other charset's lines can be found, and copied, as bytes.
  if (dialect.charset.IsWide()) {
    lines.properties.emplace("serialization.encoding", dialect.charset.name());
  }
  if (dialect.lossless) {
    lines.properties.emplace(kLosslessReads, "true");
  }
  return lines;
}

}  // namespace skep
