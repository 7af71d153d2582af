#include "format/damage.h"
#include "format/parquet/parquet_fixture.h"

namespace skep {
namespace {

using ParquetChecksumsTest = ParquetTest;

TEST_F(ParquetChecksumsTest, EveryByteIsCovered) {
  for (const std::string codec : {"UNCOMPRESSED", "SNAPPY"}) {
    const FileSchema schema =
        Schema({{"n", TypeKind::kInt}, {"s", TypeKind::kString}}, {{"parquet.compression", codec}});
    const std::vector<Row> rows = {{Int(1), Text("one")}, {Int(2), Value()}};
    ExpectEveryChangeIsFound(ParquetDriver(), Content(Write(ParquetDriver(), schema, rows)));
    ExpectEveryChangeIsFound(ParquetDriver(), Content(Write(ParquetDriver(), schema, {})));
  }
}

TEST_F(ParquetChecksumsTest, AFooterThatAToolRewroteInPlaceIsNotDamage) {
  const std::string own = WriteColumn(TypeKind::kInt, {Int(7)});
  const std::string bytes = Content(own);
  const std::string new_footer = Content(Restamp(own, "a tool", {})).substr(bytes.size());
  const std::size_t seal_end = bytes.rfind("SKEPCRC1") + 8;
  const std::string rewritten = Put(bytes.substr(0, seal_end) + new_footer);
  EXPECT_FALSE(ParquetDriver().Verify(*fs_->Open(rewritten)));
  EXPECT_EQ(ReadAs(rewritten, TypeKind::kInt), Lines{"7"});
}

}  // namespace
}  // namespace skep
