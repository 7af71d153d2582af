// What the tests of delimited text share.
#pragma once

#include <string>
#include <vector>

#include "format/assertions.h"
#include "format/format_fixture.h"

namespace skep {

class TextTest : public FormatFixture {
 protected:
  // Columns are named c0, c1 and so on. Fields are separated by commas unless `properties` differ.
  static FileSchema Schema(const std::vector<Type>& types, Properties properties = {}) {
    FileSchema schema{.table = "t", .properties = std::move(properties)};
    schema.properties.emplace("field.delim", ",");
    for (const Type& type : types) {
      schema.columns.push_back({"c" + std::to_string(schema.columns.size()), type});
    }
    return schema;
  }

  Lines ReadFile(const std::string& path, const FileSchema& schema, std::int64_t range_size = 0) {
    return Read(TextDriver(), path, OptionsFor(schema), range_size);
  }

  Lines Parse(std::string_view content, const FileSchema& schema, std::int64_t range_size = 0) {
    return ReadFile(Put(content), schema, range_size);
  }

  // The one warning since the last call, or nothing.
  std::string Warning() {
    const std::vector<std::string> texts = warnings_.Take();
    EXPECT_LE(texts.size(), 1U);
    return texts.empty() ? "" : texts.front();
  }
};

}  // namespace skep
