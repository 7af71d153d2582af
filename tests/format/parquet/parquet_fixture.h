// What the Parquet tests share. Files of other writers are made by encoding any schema and levels,
// then editing the footer.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "format/assertions.h"
#include "format/format_fixture.h"
#include "format/parquet/footer.h"
#include "format/parquet/libparquet/encoder.h"
#include "types/datetime.h"

namespace skep {

namespace thrift = parquet::thrift;
using Footer = thrift::FileMetaData;

inline Value Int(Int128 value) {
  return Value::Integer(value);
}

inline Value Text(std::string text) {
  return Value::String(std::move(text));
}

inline Value Time(std::string_view text) {
  return Int(ParseTimestamp(text, /*allow_bare_date=*/true).value());
}

template <class... Items>
Value List(Items... items) {
  return Value::List({std::move(items)...});
}

class ParquetTest : public FormatFixture {
 protected:
  // Its session is in UTC.
  static FileSchema Schema(std::vector<Field> columns, Properties properties = {});

  std::string WriteColumn(const Type& type, const std::vector<Value>& values);
  // A file of one row group.
  std::string Encode(std::vector<parquet::SchemaNode> columns,
                     const std::vector<parquet::LeafBatch>& leaves);
  // A copy of the file with another footer.
  std::string Edit(const std::string& path, const std::function<void(Footer&)>& change);
  // A copy that claims another writer, and has only these keys.
  std::string Restamp(const std::string& path, const std::string& writer, const Properties& keys);

  Footer FooterOf(const std::string& path) { return parquet::ReadFooter(*fs_->Open(path)); }
  Lines ReadFile(const std::string& path, const FileSchema& schema, std::int64_t range_size = 0) {
    return Read(ParquetDriver(), path, OptionsFor(schema), range_size);
  }
  // Reads the column "c", which is also the one that WriteColumn writes.
  Lines ReadAs(const std::string& path, const Type& type, const Properties& settings = {});
};

}  // namespace skep
