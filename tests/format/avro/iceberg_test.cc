#include <nlohmann/json.hpp>

#include "avro_fixture.h"
#include "types/datetime.h"

namespace skep::avro {
namespace {

using enum TypeKind;

FileSchema WithIds(FileSchema schema, std::vector<FieldId> columns,
                   std::optional<std::vector<MappedName>> mapping = {}) {
  schema.ids =
      std::make_shared<const FieldIds>(FieldId{.members = std::move(columns)}, std::move(mapping));
  schema.settings.Set("hive.local.time.zone", "Asia/Tokyo");
  schema.settings.Set("hive.avro.proleptic.gregorian.default", "false");
  return schema;
}

FieldId MapIds(int id, int key, int value) {
  return {id, false, {{.members = {{key, true}, {value}}}}};
}

TEST_F(AvroTest, IcebergFilesFollowItsSpecification) {
  const FileSchema schema = WithIds(Declare({{"a b", Type::Decimal(9, 2)},
                                             {"ts", kTimestamp},
                                             {"tz", kTimestampLocalTz},
                                             {"u", kBinary},
                                             {"t", kBigInt},
                                             {"f", kBinary},
                                             {"l", Type::Array(kDate)},
                                             {"m", Type::Map(kInt, kString)},
                                             {"n", Type::Map(kString, kInt)}}),
                                    {{1, true},
                                     {2, true},
                                     {3, true},
                                     {4, true, {}, FieldId::Kind::kUuid},
                                     {5, true, {}, FieldId::Kind::kTime},
                                     {6, true, {}, FieldId::Kind::kFixed, 2},
                                     {7, true, {{10, true}}},
                                     MapIds(8, 11, 12),
                                     MapIds(9, 13, 14)});
  const Value old = Value::Integer(*ParseTimestamp("1000-01-01 00:00:00.000001", false));
  const Value one = Value::Integer(1);
  const Value key = Value::String("k");
  const std::string path =
      Write(AvroDriver(), schema,
            {{Value::Integer(-5), old, old, Value::String("0123456789abcdef"), one,
              Value::String("xy"), Value::List({Value::Integer(DaysFromCivil({1000, 1, 1}))}),
              Value::List({Value::List({one, key})}), Value::List({Value::List({key, one})})}});

  const Header header = HeaderOf(path);
  EXPECT_EQ(header.codec, Codec::kDeflate);
  EXPECT_EQ(nlohmann::json::parse(header.metadata.at("avro.schema"))["fields"],
            nlohmann::json::parse(R"([
    {"name": "a_x20b", "iceberg-field-name": "a b", "field-id": 1, "type": {"type": "fixed",
     "name": "fixed_1", "size": 4, "logicalType": "decimal", "precision": 9, "scale": 2}},
    {"name": "ts", "field-id": 2,
     "type": {"type": "long", "logicalType": "timestamp-micros", "adjust-to-utc": false}},
    {"name": "tz", "field-id": 3,
     "type": {"type": "long", "logicalType": "timestamp-micros", "adjust-to-utc": true}},
    {"name": "u", "field-id": 4,
     "type": {"type": "fixed", "name": "fixed_4", "size": 16, "logicalType": "uuid"}},
    {"name": "t", "field-id": 5, "type": {"type": "long", "logicalType": "time-micros"}},
    {"name": "f", "field-id": 6, "type": {"type": "fixed", "name": "fixed_6", "size": 2}},
    {"name": "l", "field-id": 7, "type": {"type": "array", "element-id": 10,
     "items": {"type": "int", "logicalType": "date"}}},
    {"name": "m", "field-id": 8, "default": null, "type": ["null", {"type": "array",
     "logicalType": "map", "items": {"type": "record", "name": "k11_v12", "fields": [
       {"name": "key", "field-id": 11, "type": "int"},
       {"name": "value", "field-id": 12, "default": null, "type": ["null", "string"]}]}}]},
    {"name": "n", "field-id": 9, "default": null, "type": ["null",
     {"type": "map", "key-id": 13, "value-id": 14, "values": ["null", "int"]}]}])"));
  EXPECT_EQ(
      ReadAs(path, schema),
      Lines{
          "-0.05\t1000-01-01 00:00:00.000001\t1000-01-01 00:00:00.000001 UTC\t0123456789abcdef\t1\t"
          "xy\t[\"1000-01-01\"]\t{1:\"k\"}\t{\"k\":1}"});

  const StoredFields stored = AvroDriver().StoredIds(*fs_->Open(path));
  EXPECT_EQ(stored.columns[0].name, "a b");
  EXPECT_EQ(stored.columns[7].type, Type::Map(kInt, kString));
  EXPECT_EQ(stored.row.members[6].members.at(0).id, 10);
  EXPECT_EQ(stored.row.members[7].members.at(0).members.at(1).id, 12);
  EXPECT_EQ(stored.row.members[8].members.at(0).members.at(0).id, 13);
}

TEST_F(AvroTest, IcebergFieldsAreMatchedById) {
  const auto entries = [](const char* first, const char* second) {
    return Type::Map(kInt, Type::Struct({{first, kInt}, {second, kInt}}));
  };
  const auto ids = [](int first, int second) {
    return FieldId{2, false, {{.members = {{3, true}, {4, false, {{first}, {second}}}}}}};
  };
  const Value pair = Value::List({Value::Integer(5), Value::Integer(6)});
  const std::string path = Write(
      AvroDriver(), WithIds(Declare({{"a", kInt}, {"m", entries("x", "y")}}), {{1}, ids(5, 6)}),
      {{Value::Integer(1), Value::List({Value::List({Value::Integer(3), pair})})}});
  EXPECT_EQ(ReadAs(path, WithIds(Declare({{"a", kInt}, {"n", entries("x", "y")}, {"b", kBigInt}}),
                                 {{8}, ids(6, 7), {1}})),
            Lines{"NULL\t{3:{\"x\":6,\"y\":null}}\t1"});
}

TEST_F(AvroTest, IcebergFilesWithoutIdsNeedANameMapping) {
  const std::string path = PutFile(RecordWith(R"("int")"), {{1, Longs({7})}});
  const FileSchema schema = Declare({{"renamed", kInt}});
  EXPECT_EQ(ReadAs(path, WithIds(schema, {{1}}, std::vector<MappedName>{{1, {"v"}}})), Lines{"7"});
  EXPECT_TRUE(Fails(ErrorCode::kCorruptFile, "name mapping",
                    [&] { ReadAs(path, WithIds(schema, {{1}})); }));
}

}  // namespace
}  // namespace skep::avro
