#include <random>

#include "format/orc/orc_files.h"
#include "format/orc/orc_fixture.h"

namespace skep {
namespace {

constexpr int kBucket = 536870912;

Row Insert(int write, int row_id, const Row& data) {
  Row event = {Int(0), Int(write), Int(kBucket), Int(row_id), Int(write)};
  event.insert(event.end(), data.begin(), data.end());
  return event;
}

Row Delete(int write, int row_id, int deleter) {
  return {Int(2), Int(write), Int(kBucket), Int(row_id), Int(deleter)};
}

class OrcEventsTest : public OrcTest {
 protected:
  // Each batch has as many columns as its first row.
  std::string WriteEvents(const FileSchema& schema, const std::vector<std::vector<Row>>& batches) {
    std::string path = NewPath();
    const auto writer = CreateOrcEventWriter(fs_->Create(path), schema);
    for (const std::vector<Row>& rows : batches) {
      std::vector<Field> fields = orc_format::EventFields();
      fields.insert(fields.end(), schema.columns.begin(), schema.columns.end());
      fields.resize(rows.front().size());
      writer->Write(OwnedBatch(fields, rows));
    }
    writer->Close();
    return path;
  }

  // As Read, but it knows of the event columns and the row number.
  Lines Scan(const std::function<std::unique_ptr<InputFile>()>& open, const ReadOptions& options) {
    std::vector<Field> fields = options.schema.columns;
    std::ranges::copy(orc_format::EventFields(), std::back_inserter(fields));
    std::vector<Type> types;
    types.reserve(options.projection.size() + 1);
    for (const std::size_t index : options.projection) {
      types.push_back(fields[index].type);
    }
    if (options.row_numbers) {
      types.emplace_back(TypeKind::kBigInt);
    }
    duckdb::vector<duckdb::LogicalType> vector_types;
    std::ranges::transform(types, std::back_inserter(vector_types), DuckDbType);
    duckdb::DataChunk chunk;
    chunk.Initialize(duckdb::Allocator::DefaultAllocator(), vector_types);

    Lines lines;
    const auto scan = OrcDriver().StartScan(options);
    for (std::int64_t offset = 0; offset < open()->size(); offset += 100) {
      for (const auto reader = scan->Open(open(), {offset, 100}); reader->Next(chunk);
           chunk.Reset()) {
        AppendLines(lines, ViewChunk(chunk, types));
      }
    }
    return lines;
  }

  Lines Scan(const std::string& path, const ReadOptions& options) {
    return Scan([&] { return fs_->Open(path); }, options);
  }

  Lines Events(const std::string& path, const FileSchema& schema,
               std::vector<std::size_t> projection, Predicate predicate = {}) {
    return Scan(path, {.schema = schema,
                       .projection = std::move(projection),
                       .predicate = std::move(predicate),
                       .acid_events = true});
  }

  std::string WriteTwoStripes() {
    return WriteEvents(table_,
                       {{Insert(1, 0, {Int(10), Text("a")}), Insert(1, 1, {Int(11), kNull})},
                        {Insert(2, 0, {Int(12), Text("c")})}});
  }

  const FileSchema table_ = Schema("id:int,name:string", {{"orc.stripe.row.count", "1"}});
};

TEST_F(OrcEventsTest, RowNumbersStayRightUnderRangesAndPushdown) {
  const FileSchema schema =
      Schema("n:int", {{"orc.stripe.row.count", "4096"}, {"orc.row.index.stride", "2"}});
  const std::string path = WriteOrc(schema, Generate(9000, [](int i) { return Row{Int(-i)}; }));
  EXPECT_EQ(Scan(path, {.schema = schema,
                        .projection = {0},
                        .predicate = {Op::kIn, 0, {Int(-5), Int(-4000), Int(-8999)}},
                        .row_numbers = true}),
            (Lines{"-4\t4", "-5\t5", "-4000\t4000", "-4001\t4001", "-8998\t8998", "-8999\t8999"}));
  EXPECT_EQ(Scan(path, {.schema = schema, .row_numbers = true}),
            Print(schema, Generate(9000, [](int i) { return Row{Int(i)}; })));
}

TEST_F(OrcEventsTest, ProjectsAndFiltersDataAndEventColumns) {
  const std::string path = WriteTwoStripes();
  EXPECT_EQ(Events(path, table_, {1, 2, 3, 4, 5, 6, 0}),
            (Lines{"a\t0\t1\t536870912\t0\t1\t10", "NULL\t0\t1\t536870912\t1\t1\t11",
                   "c\t0\t2\t536870912\t0\t2\t12"}));
  EXPECT_EQ(Events(path, table_, {5}), (Lines{"0", "1", "0"}));
  EXPECT_EQ(Events(path, table_, {0}, {Op::kGreater, 6, {Int(1)}}), Lines{"12"});
  EXPECT_EQ(Events(path, table_, {0, 5}, {Op::kLess, 0, {Int(12)}}), (Lines{"10\t0", "11\t1"}));
  EXPECT_EQ(Events(path, Schema("added:int,ID:bigint"), {0, 1}),
            (Lines{"NULL\t10", "NULL\t11", "NULL\t12"}));
}

// Series, rising values and random ones, each in every width, and from the start of any row group.
TEST_F(OrcEventsTest, KeysOfEveryShapeReadBack) {
  std::mt19937_64 random(7);
  std::vector<Row> events;
  std::int64_t row_id = 0;
  for (int bits = 0; bits < 64; ++bits) {
    const auto draw = [&](int most) { return (random() >> 1) >> (63 - std::min(bits, most)); };
    for (const int shape : {0, 1, 2}) {
      const std::int64_t step = 1 + draw(48);
      for (int i = 0, count = bits == 5 ? 1200 : 1 + random() % 24; i < count; ++i) {
        row_id += shape == 0 ? step : 1 + draw(48);
        const std::int64_t deleter = shape == 0 ? step : draw(63);
        events.push_back({Int(2), Int(1), Int(kBucket), Int(row_id),
                          Int(shape == 2 && bits % 8 == 7 ? ~deleter : deleter)});
      }
    }
  }
  std::vector<std::vector<Row>> batches;
  for (std::size_t first = 0; first < events.size(); first += 701) {
    batches.emplace_back(events.begin() + first,
                         events.begin() + std::min(first + 701, events.size()));
  }
  const Lines all = Print(Schema("a:int,b:bigint,c:int,d:bigint,e:bigint"), events);
  for (const char* codec : {"NONE", "ZLIB"}) {
    for (const int stride : {0, 10, 1000}) {
      const FileSchema schema = Schema("n:int", {{"orc.compress", codec},
                                                 {"orc.compress.size", "256"},
                                                 {"orc.row.index.stride", std::to_string(stride)}});
      const std::string path = WriteEvents(schema, batches);
      EXPECT_EQ(Events(path, schema, {1, 2, 3, 4, 5}), all);
      EXPECT_EQ(Events(path, schema, {1, 2, 3, 4, 5}, {Op::kGreater, 4, {events[3004][3]}}),
                Lines(all.begin() + (stride > 0 ? 3000 : 0), all.end()));
    }
  }
}

TEST_F(OrcEventsTest, ReadsLowerCaseEventsWithPlaceholderColumns) {
  const std::string path =
      WriteOrc(Schema("operation:int,originaltransaction:bigint,bucket:int,rowid:bigint,"
                      "currenttransaction:bigint,row:struct<_col0:int,_col1:string>"),
               {Insert(3, 7, {List({Int(1), Text("a")})})});
  EXPECT_TRUE(InspectOrcFile(*fs_->Open(path)).is_event_file);
  EXPECT_EQ(Events(path, table_, {0, 1, 3, 5}), Lines{"1\ta\t3\t7"});
}

TEST_F(OrcEventsTest, EventFilesAndPlainFilesAreNotMistakenForEachOther) {
  const std::string events = WriteTwoStripes();
  EXPECT_TRUE(Fails(ErrorCode::kInvalid, events, [&] { ReadOrc(events, table_); }));
  EXPECT_TRUE(
      Fails(ErrorCode::kInvalid, events, [&] { Read(OrcDriver(), events, {.schema = table_}); }));
  EXPECT_TRUE(
      Fails(ErrorCode::kInvalid, events, [&] { OrcDriver().CheckFile(*fs_->Open(events)); }));
  const std::string plain = WriteOrc(table_, {{Int(1), Text("a")}});
  EXPECT_TRUE(Fails(ErrorCode::kCorruptFile, plain, [&] { Events(plain, table_, {0}); }));
  const OrcFileFacts facts = InspectOrcFile(*fs_->Open(plain));
  EXPECT_FALSE(facts.is_event_file);
  EXPECT_EQ(facts.columns, table_.columns);
}

TEST_F(OrcEventsTest, WritesWhatHiveLooksFor) {
  const std::string path = WriteTwoStripes();
  EXPECT_EQ(Open(path)->getType().toString(),
            "struct<operation:int,originalTransaction:bigint,bucket:int,rowId:bigint,"
            "currentTransaction:bigint,row:struct<id:int,name:string>>");
  const OrcFileFacts facts = InspectOrcFile(*fs_->Open(path));
  EXPECT_EQ(facts.rows, 3);
  EXPECT_EQ(facts.user_metadata,
            (Properties{{"hive.acid.key.index", "1,536870912,1;2,536870912,0;"},
                        {"hive.acid.stats", "3,0,0"},
                        {"hive.acid.version", "2"}}));
  const auto ranges = [](IntegerRange writes, IntegerRange row_ids) {
    return EventRanges{IntegerRange{0, 0}, writes, IntegerRange{kBucket, kBucket}, row_ids, writes};
  };
  EXPECT_EQ(facts.events, ranges({1, 2}, {0, 1}));
  ASSERT_EQ(facts.stripes.size(), 2);
  EXPECT_EQ(facts.stripes[0].events, ranges({1, 1}, {0, 1}));
  EXPECT_EQ(facts.stripes[1].events, ranges({2, 2}, {0, 0}));
  EXPECT_EQ(facts.stripes[1].offset, Open(path)->getStripe(1)->getOffset());
}

TEST_F(OrcEventsTest, TheKeyIndexFollowsStripesThatEndBySize) {
  std::vector<std::vector<Row>> batches;
  batches.reserve(30);
  for (int batch = 0; batch < 30; ++batch) {
    batches.push_back(Generate(
        1000, [&](int i) { return Insert(1, batch * 1000 + i, {Value::Real(i * 0.37 + batch)}); }));
  }
  const OrcFileFacts facts = InspectOrcFile(*fs_->Open(WriteEvents(
      Schema("d:double", {{"orc.stripe.size", "50000"}, {"orc.compress.size", "1024"}}), batches)));
  ASSERT_GT(facts.stripes.size(), 1);
  std::string index;
  std::int64_t rows = 0;
  for (const OrcStripeFacts& stripe : facts.stripes) {
    rows += stripe.rows;
    index += "1,536870912," + std::to_string(rows - 1) + ";";
  }
  EXPECT_EQ(facts.user_metadata.at("hive.acid.key.index"), index);
}

TEST_F(OrcEventsTest, ADeletesRowIsNull) {
  const FileSchema nested = Schema("id:bigint,m:map<string,array<char(2)>>,u:uniontype<int,date>");
  for (const FileSchema& schema : {nested, FileSchema{}}) {
    const std::string path =
        WriteEvents(schema, {{Delete(1, 0, 5), Delete(1, 0, 4), Delete(2, 0, 4)}});
    EXPECT_EQ(InspectOrcFile(*fs_->Open(path)).user_metadata.at("hive.acid.stats"), "0,0,3");
    EXPECT_EQ(Open(path)->getColumnStatistics(6)->getNumberOfValues(), 0);
    EXPECT_EQ(Events(path, nested, {0, 1, 2, 7}, {Op::kIsNull}),
              (Lines{"NULL\tNULL\tNULL\t5", "NULL\tNULL\tNULL\t4", "NULL\tNULL\tNULL\t4"}));
  }
}

TEST_F(OrcEventsTest, AFileOfNoEventsIsStillAnEventFile) {
  const OrcFileFacts facts = InspectOrcFile(*fs_->Open(WriteEvents(table_, {})));
  EXPECT_TRUE(facts.is_event_file);
  EXPECT_EQ(facts.events, EventRanges{});
  EXPECT_EQ(facts.user_metadata.at("hive.acid.stats"), "0,0,0");
  EXPECT_EQ(InspectOrcFile(*fs_->Open(Save(""))).rows, 0);
}

TEST_F(OrcEventsTest, RefusesEventsThatHiveWouldMisread) {
  const auto fails = [&](std::string_view part, const std::vector<std::vector<Row>>& batches) {
    return Fails(ErrorCode::kInternal, part, [&] { WriteEvents(table_, batches); });
  };
  const Row insert = Insert(1, 0, {Int(1), kNull});
  EXPECT_TRUE(fails("in order", {{Delete(1, 1, 5)}, {Delete(1, 0, 5)}}));
  EXPECT_TRUE(fails("in order", {{Delete(2, 0, 5), Delete(1, 9, 5)}}));
  EXPECT_TRUE(fails("in order", {{Delete(1, 0, 4), Delete(1, 0, 5)}}));
  EXPECT_TRUE(fails("in order", {{insert}, {Delete(1, 0, 1)}}));
  EXPECT_NO_THROW(WriteEvents(table_, {{Delete(1, 0, 1)}, {insert}}));
  EXPECT_TRUE(fails("has a row", {{Insert(1, 0, {})}}));
  EXPECT_TRUE(fails("insert or a delete", {{{Int(1), Int(1), Int(kBucket), Int(0), Int(1)}}}));
}

// A streaming writer leaves a tail after each commit, and then goes on.
TEST_F(OrcEventsTest, ReadsUpToALogicalLength) {
  const std::string committed = Load(WriteTwoStripes());
  const std::string growing = committed + "a stripe in the making";
  std::int64_t bytes_read = 0;
  const auto open = [&] {
    return std::make_unique<CountedFile>(std::string_view(growing).substr(0, committed.size()),
                                         bytes_read);
  };
  EXPECT_EQ(Scan(open, {.schema = table_, .projection = {0}, .acid_events = true}),
            (Lines{"10", "11", "12"}));
}

}  // namespace
}  // namespace skep
