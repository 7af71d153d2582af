#include <malloc.h>

#include <cstring>
#include <latch>
#include <numeric>
#include <thread>

#include "format/orc/orc_fixture.h"
#include "types/decimal.h"

namespace skep {
namespace {

constexpr const char* kEveryType =
    "b:boolean,i8:tinyint,i16:smallint,i32:int,i64:bigint,f:float,d:double,narrow:decimal(18,2),"
    "wide:decimal(38,10),s:string,v:varchar(20),c:char(5),x:binary,day:date,t:timestamp,"
    "z:timestamp with local time zone,l:array<array<string>>,m:map<string,int>,"
    "r:struct<a:int,u:uniontype<int,string>>";

// Every column is NULL now and then, and `narrow` for thousands of rows on end.
Row EveryType(int i) {
  const Int128 swing = i % 2 == 0 ? i : -i;
  const Value text = Text("text é" + std::string(i % 9, 'x') + std::to_string(i % 100));
  Row row = {
      Value::Boolean(i % 3 == 0),
      Int(i % 256 - 128),
      Int(swing % 30'000),
      Int(swing * 1000),
      Int(swing << 40),
      Value::Real(static_cast<double>(swing) / 4),
      Value::Real(static_cast<double>(swing) / 8),
      i < 5000 ? kNull : Int(swing * 10),
      Int(swing * PowerOfTen(28) + 1),
      Text("\xff\x80" + std::to_string(i)),
      text,
      Text(i % 2 == 0 ? "é" : ""),
      Text(std::string(i % 20, '\0')),
      Int(swing * 3),
      Int(swing * 1'000'000'123'456'789),
      Int(swing * kNanosPerDay),
      List({List({text, kNull}), kNull, List({})}),
      List({List({text, Int(i)}), List({Text(""), kNull})}),
      List({Int(i), i % 2 == 0 ? List({Int(0), Int(i), kNull}) : List({Int(1), kNull, text})}),
  };
  if (const std::size_t column = i % 23; column < row.size()) {
    row[column] = kNull;
  }
  return row;
}

// Fails once it holds `capacity` bytes.
class SmallDisk final : public OutputFile {
 public:
  explicit SmallDisk(std::int64_t capacity) : capacity_(capacity) {}

  const std::string& path() const override { return path_; }
  std::int64_t size() const override { return size_; }
  void Append(std::string_view bytes) override {
    if (size_ + std::ssize(bytes) > capacity_) {
      throw Error(ErrorCode::kIo, "no space left");
    }
    size_ += std::ssize(bytes);
  }
  void Close() override {}

 private:
  std::string path_;
  std::int64_t capacity_;
  std::int64_t size_ = 0;
};

using OrcWriteTest = OrcTest;

TEST_F(OrcWriteTest, EveryTypeReadsBackUnderEveryCodec) {
  const auto rows = Generate(6000, EveryType);
  const Lines expected = Print(Schema(kEveryType), rows);
  for (const std::string codec : {"none", "zlib", "snappy", "zstd", "lz4"}) {
    const FileSchema schema =
        Schema(kEveryType, {{"orc.compress", codec}, {"orc.compress.size", "1000"}});
    const std::string path = WriteOrc(schema, rows);
    EXPECT_EQ(orc::compressionKindToString(Open(path)->getCompression()), codec);
    EXPECT_TRUE(ReadOrc(path, schema) == expected) << codec;
  }
}

// Apache's writer is given the same values, as its reader finds them in our file.
TEST_F(OrcWriteTest, StatisticsAndBloomFiltersAreThoseOfApachesWriter) {
  std::string columns = kEveryType;
  columns.resize(columns.find(",l:array"));
  const FileSchema schema = Schema(columns, {{"orc.compress", "NONE"},
                                             {"orc.row.index.stride", "1000"},
                                             {"orc.bloom.filter.columns", "*"}});
  const std::string our_path = WriteOrc(schema, Generate(5500, [&](int i) {
                                          Row row = EveryType(i);
                                          row.resize(schema.columns.size());
                                          return row;
                                        }));
  const auto ours = Open(our_path);
  std::set<std::uint64_t> ids;
  for (std::uint64_t id = 1; id <= schema.columns.size(); ++id) {
    ids.insert(id);
  }
  const std::string their_path = NewPath();
  {
    const auto file = orc::writeLocalFile(their_path);
    orc::WriterOptions options;
    options.setCompression(orc::CompressionKind_NONE).setRowIndexStride(1000);
    options.setColumnsUseBloomFilter(ids).setBloomFilterFPP(0.05).setUseTightNumericVector(true);
    const auto writer = orc::createWriter(ours->getType(), file.get(), options);
    orc::RowReaderOptions tight;
    const auto rows = ours->createRowReader(tight.setUseTightNumericVector(true));
    for (const auto batch = rows->createRowBatch(1000); rows->next(*batch);) {
      for (orc::ColumnVectorBatch* field : dynamic_cast<orc::StructVectorBatch&>(*batch).fields) {
        if (!field->hasNulls) {
          std::memset(field->notNull.data(), 1, field->numElements);
        }
      }
      writer->add(*batch);
    }
    writer->close();
  }
  const auto theirs = Open(their_path);
  const auto filters = [](const std::string& path, std::uint64_t id) {
    const auto reader = Open(path);
    const auto stripe = reader->getStripe(0);
    for (std::uint64_t i = 0; i < stripe->getNumberOfStreams(); ++i) {
      const auto one = stripe->getStreamInformation(i);
      if (one->getKind() == orc::StreamKind_BLOOM_FILTER_UTF8 && one->getColumnId() == id) {
        return Load(path).substr(one->getOffset(), one->getLength());
      }
    }
    return path;
  };
  const auto our_groups = ours->getStripeStatistics(0);
  const auto their_groups = theirs->getStripeStatistics(0);
  for (const std::uint64_t id : ids) {
    EXPECT_TRUE(filters(our_path, id) == filters(their_path, id)) << id;
    EXPECT_EQ(ours->getColumnStatistics(id)->toString(),
              theirs->getColumnStatistics(id)->toString());
    for (int group = 0; group < 6; ++group) {
      EXPECT_EQ(our_groups->getRowIndexStatistics(id, group)->toString(),
                their_groups->getRowIndexStatistics(id, group)->toString());
    }
  }
}

TEST_F(OrcWriteTest, EveryTypeReadsFromTheStartOfAnyRowGroup) {
  const auto rows = Generate(1500, [](int i) {
    Row row = EveryType(i + 4200);
    row.push_back(Int(i));
    return row;
  });
  for (const std::string codec : {"none", "snappy"}) {
    const FileSchema schema = Schema(
        std::string(kEveryType) + ",n:int",
        {{"orc.compress", codec}, {"orc.compress.size", "256"}, {"orc.row.index.stride", "37"}});
    ReadOptions options{.schema = schema,
                        .projection = std::vector<std::size_t>(schema.columns.size())};
    std::iota(options.projection.begin(), options.projection.end(), 0);
    std::vector<Value> wanted;
    std::vector<Row> expected;
    for (int first = 37; first + 37 <= 1500; first += 3 * 37) {
      wanted.push_back(Int(first));
      expected.insert(expected.end(), rows.begin() + first, rows.begin() + first + 37);
    }
    options.predicate = {Predicate::Op::kIn, schema.columns.size() - 1, wanted};
    EXPECT_TRUE(Read(OrcDriver(), WriteOrc(schema, rows), options) == Print(schema, expected))
        << codec;
  }
}

TEST_F(OrcWriteTest, ADictionaryIsKeptOnlyWhereValuesRepeat) {
  const FileSchema schema = Schema("few:string,many:string,later:string");
  const auto rows = Generate(70'000, [](int i) {
    return Row{Text(std::string(i % 11, '\0') + std::to_string(i % 300)), Text(std::to_string(i)),
               Text(std::to_string(i < 10'500 ? 0 : i))};
  });
  const std::string path = WriteOrc(schema, rows);
  const auto reader = Open(path);
  EXPECT_EQ(reader->getStripe(0)->getDictionarySize(1), 11 * 300);
  EXPECT_EQ(reader->getStripe(0)->getColumnEncoding(2), orc::ColumnEncodingKind_DIRECT_V2);
  EXPECT_EQ(reader->getStripe(0)->getColumnEncoding(3), orc::ColumnEncodingKind_DIRECT_V2);
  EXPECT_TRUE(ReadOrc(path, schema) == Print(schema, rows));
}

TEST_F(OrcWriteTest, LongBoundsAreCutBetweenCharactersAndStillHold) {
  const auto bounds = [&](const std::string& text) {
    const auto reader = Open(WriteOrc(Schema("s:string"), {Row{Text(text)}}));
    const auto statistics = reader->getColumnStatistics(1);
    const auto& strings = dynamic_cast<const orc::StringColumnStatistics&>(*statistics);
    return Lines{strings.getMinimum(), strings.getMaximum()};
  };
  const std::string start(1023, 'a');
  EXPECT_EQ(bounds(start + "a"), (Lines{start + "a", start + "a"}));
  EXPECT_EQ(bounds(start + "az"), (Lines{start + "a", start + "b"}));
  EXPECT_EQ(bounds(start + "é"), (Lines{start, start.substr(1) + "b"}));
  const std::string highest(2000, '\xFF');
  EXPECT_EQ(bounds(highest), (Lines{highest.substr(0, 1024), highest}));
}

TEST_F(OrcWriteTest, EveryCodecCompresses) {
  const auto rows =
      Generate(5000, [](int i) { return Row{Text("much the same text " + std::to_string(i))}; });
  const auto size = [&](const std::string& codec) {
    return fs_->Stat(WriteOrc(Schema("s:string", {{"orc.compress", codec}}), rows))->size;
  };
  for (const std::string codec : {"zlib", "snappy", "zstd", "lz4"}) {
    EXPECT_LT(size(codec), size("none") / 2) << codec;
  }
}

TEST_F(OrcWriteTest, BatchesOfAnySizeKeepTheirOrder) {
  const FileSchema schema = Schema(kEveryType, {{"orc.row.index.stride", "1000"}});
  const auto rows = Generate(2100, EveryType);
  const std::string path = NewPath();
  const auto writer = OrcDriver().Create(fs_->Create(path), schema);
  std::span<const Row> rest = rows;
  for (const std::size_t count : {1, 0, 2048, 51}) {
    writer->Write(OwnedBatch(schema.columns, rest.first(count)));
    rest = rest.subspan(count);
  }
  writer->Close();
  EXPECT_TRUE(ReadOrc(path, schema) == Print(schema, rows));
}

TEST_F(OrcWriteTest, NullUnionsReadBack) {
  const FileSchema schema = Schema("u:uniontype<int,string>");
  const auto rows =
      Column({kNull, List({Int(0), Int(1), kNull}), kNull, List({Int(0), Int(2), kNull}),
              List({Int(1), kNull, kNull}), List({Int(1), kNull, Text("x")})});
  EXPECT_EQ(ReadOrc(WriteOrc(schema, rows), schema), Print(schema, rows));
}

TEST_F(OrcWriteTest, TakesSelectedAndConstantColumns) {
  const FileSchema schema = Schema("n:bigint,s:string");
  const std::vector<Row> rows = {{Int(1), Text("a")}, {kNull, Text("b")}, {Int(3), Text("c")}};
  OwnedBatch batch(schema.columns, rows);
  constexpr std::uint32_t kBackwards[] = {2, 1, 0};
  constexpr std::uint32_t kFirst[] = {0, 0, 0};
  batch.columns[0].selection = kBackwards;
  batch.columns[1].selection = kFirst;
  const std::string path = NewPath();
  const auto writer = OrcDriver().Create(fs_->Create(path), schema);
  writer->Write(batch);
  const std::int64_t size = writer->Close();
  EXPECT_EQ(size, fs_->Stat(path)->size);
  EXPECT_EQ(ReadOrc(path, schema), (Lines{"3\ta", "NULL\ta", "1\ta"}));
}

TEST_F(OrcWriteTest, DefaultsAreThoseThatHive31Reads) {
  const auto reader = Open(WriteOrc(Schema("c:char(4),t:timestamp"),
                                    Generate(10, [](int) { return Row{Text("é"), Int(0)}; })));
  EXPECT_EQ(reader->getCompression(), orc::CompressionKind_SNAPPY);
  EXPECT_EQ(reader->getRowIndexStride(), 10'000);
  EXPECT_EQ(reader->getStripe(0)->getWriterTimezone(), "GMT");
  EXPECT_EQ(reader->getStripe(0)->getColumnEncoding(1), orc::ColumnEncodingKind_DICTIONARY_V2);
  EXPECT_EQ(
      dynamic_cast<orc::StringColumnStatistics&>(*reader->getColumnStatistics(1)).getMaximum(),
      "é   ");
}

TEST_F(OrcWriteTest, PropertiesOutrankSettings) {
  FileSchema schema = Schema("n:int,r:struct<a:int,b:int>");
  const auto written = [&] { return Open(WriteOrc(schema, {{Int(1), kNull}})); };
  schema.settings.Set("hive.exec.orc.default.compress", "ZLIB");
  EXPECT_EQ(written()->getCompression(), orc::CompressionKind_ZLIB);
  schema.settings.Set("orc.compress", "LZ4");
  EXPECT_EQ(written()->getCompression(), orc::CompressionKind_LZ4);
  schema.properties = {{"orc.compress", "ZSTD"},
                       {"orc.compress.size", "10000"},
                       {"orc.row.index.stride", "2000"},
                       {"orc.bloom.filter.columns", "gone, R.b"}};
  EXPECT_EQ(written()->getCompression(), orc::CompressionKind_ZSTD);
  EXPECT_EQ(written()->getCompressionSize(), 10'000);
  EXPECT_EQ(written()->getRowIndexStride(), 2000);
  EXPECT_EQ(written()->getBloomFilters(0, {}).size(), 1);
  EXPECT_TRUE(written()->getBloomFilters(0, {}).contains(4));
  schema.properties = {{"orc.create.index", "false"}};
  EXPECT_EQ(written()->getStripe(0)->getIndexLength(), 0);
}

TEST_F(OrcWriteTest, RefusesWhatItCannotWriteByName) {
  const auto check = [](const FileSchema& schema) {
    return [=] { OrcDriver().CheckWritable(schema); };
  };
  EXPECT_TRUE(
      Fails(ErrorCode::kUnsupported, "LZO", check(Schema("n:int", {{"orc.compress", "LZO"}}))));
  for (const char* key : {"orc.compress", "orc.compress.size", "orc.stripe.size",
                          "orc.row.index.stride", "orc.create.index", "orc.bloom.filter.fpp"}) {
    EXPECT_TRUE(Fails(ErrorCode::kInvalid, key, check(Schema("n:int", {{key, "-1"}}))));
  }
  EXPECT_TRUE(Fails(ErrorCode::kUnsupported, "column gap",
                    check({.columns = {{"gap", Type::Array(TypeKind::kIntervalDayTime)}}})));
}

TEST_F(OrcWriteTest, KeepsDatesAndTimesOfEveryYearInEitherCalendar) {
  const std::vector<Row> rows = {{Day("0001-01-01"), Time("0001-01-01 00:00:00.000000001")},
                                 {Day("1012-02-21"), Time("1582-10-04 23:59:59.999")},
                                 {Day("9999-12-31"), Time("9999-12-31 23:59:59.999999999")}};
  for (const bool proleptic : {true, false}) {
    const FileSchema schema =
        Schema("d:date,t:timestamp", {{"orc.proleptic.gregorian", proleptic ? "true" : "false"}});
    EXPECT_EQ(ReadOrc(WriteOrc(schema, rows), schema), Print(schema, rows));
    const auto reader = Open(WriteOrc(schema, {rows[1]}));
    EXPECT_EQ(
        dynamic_cast<orc::DateColumnStatistics&>(*reader->getColumnStatistics(1)).getMinimum(),
        proleptic ? -349852 : -349846);
    EXPECT_EQ(TailOf(*reader).footer().calendar(), proleptic ? 2 : 1);
  }
  const FileSchema schema = Schema("d:date");
  EXPECT_EQ(ReadOrc(WriteOrc(schema, {{Day("1582-10-10")}}), schema), Lines{"1582-10-10"});
  EXPECT_EQ(warnings_.Take(), Lines{});
  WriteOrc(Schema("d:date", {{"orc.proleptic.gregorian", "false"}}), {{Day("1582-10-10")}});
  EXPECT_TRUE(Mentions(warnings_.Take().at(0), "1582-10-05"));
}

// The format stores it just as it does the second after.
TEST_F(OrcWriteTest, TheLastSecondOf1969ReadsBackASecondLate) {
  const FileSchema schema = Schema("t:timestamp");
  const auto rows = Column({Time("1969-12-31 23:59:59.5"), Time("1969-12-31 23:59:58.5")});
  EXPECT_EQ(ReadOrc(WriteOrc(schema, rows), schema),
            (Lines{"1970-01-01 00:00:00.5", "1969-12-31 23:59:58.5"}));
  EXPECT_TRUE(Mentions(warnings_.Take().at(0), "one second later"));
}

TEST_F(OrcWriteTest, StatisticsOfManyStripesAreThoseOfOne) {
  const auto rows = Generate(9000, EveryType);
  const auto one = Open(WriteOrc(Schema(kEveryType), rows));
  const auto many = Open(WriteOrc(Schema(kEveryType, {{"orc.stripe.size", "1"}}), rows));
  ASSERT_EQ(one->getNumberOfStripes(), 1);
  ASSERT_EQ(many->getNumberOfStripeStatistics(), 5);
  for (std::uint32_t id = 0; id <= one->getType().getMaximumColumnId(); ++id) {
    EXPECT_EQ(many->getColumnStatistics(id)->toString(), one->getColumnStatistics(id)->toString());
  }
  EXPECT_EQ(many->getStripeStatistics(4)->getColumnStatistics(0)->getNumberOfValues(),
            9000 - 4 * kBatchRows);
}

TEST_F(OrcWriteTest, ASumThatOverflowsAcrossStripesIsLeftOut) {
  const auto reader =
      Open(WriteOrc(Schema("n:bigint,d:decimal(38,0)", {{"orc.stripe.row.count", "1"}}),
                    Generate(kBatchRows + 1, [](int i) {
                      return i % kBatchRows == 0
                                 ? Row{Int(Int128{1} << 62), Int(6 * PowerOfTen(37))}
                                 : Row{Int(0), Int(0)};
                    })));
  EXPECT_FALSE(
      dynamic_cast<orc::IntegerColumnStatistics&>(*reader->getColumnStatistics(1)).hasSum());
  EXPECT_FALSE(
      dynamic_cast<orc::DecimalColumnStatistics&>(*reader->getColumnStatistics(2)).hasSum());
}

TEST_F(OrcWriteTest, ThreadsShareOneFile) {
  constexpr int kThreads = 4;
  constexpr int kBatches = 40;
  const FileSchema schema = Schema("n:int,s:string", {{"orc.stripe.row.count", "30000"}});
  const std::string path = NewPath();
  const auto writer = OrcDriver().Create(fs_->Create(path), schema);
  {
    std::latch ready(kThreads);
    std::vector<std::jthread> threads;
    threads.reserve(kThreads);
    for (int thread = 0; thread < kThreads; ++thread) {
      threads.emplace_back([&, thread] {
        const OwnedBatch batch(schema.columns, Generate(kBatchRows, [&](int) {
                                 return Row{Int(thread), Text(std::string(100, 'a' + thread))};
                               }));
        ready.arrive_and_wait();
        for (int i = 0; i < kBatches; ++i) {
          writer->Write(batch);
        }
      });
    }
  }
  writer->Close();
  std::map<std::string, int> counts;
  for (const std::string& line : ReadOrc(path, schema, 500)) {
    ++counts[line];
  }
  EXPECT_EQ(counts.size(), kThreads);
  for (int thread = 0; thread < kThreads; ++thread) {
    EXPECT_EQ(counts[std::to_string(thread) + "\t" + std::string(100, 'a' + thread)],
              kBatches * kBatchRows);
  }
  EXPECT_EQ(
      dynamic_cast<orc::IntegerColumnStatistics&>(*Open(path)->getColumnStatistics(1)).getSum(),
      (0 + 1 + 2 + 3) * kBatches * kBatchRows);
}

TEST_F(OrcWriteTest, EstimatesItsSizeFromFinishedStripes) {
  const FileSchema schema = Schema(kEveryType, {{"orc.stripe.row.count", "4096"}});
  const OwnedBatch batch(schema.columns, Generate(kBatchRows, EveryType));
  const auto writer = OrcDriver().Create(fs_->Create(NewPath()), schema);
  writer->Write(batch);
  EXPECT_GT(writer->EstimatedSize(), 0);
  for (int i = 0; i < 8; ++i) {
    writer->Write(batch);
  }
  const auto estimate = static_cast<double>(writer->EstimatedSize());
  EXPECT_NEAR(estimate / static_cast<double>(writer->Close()), 1, 0.2);
}

TEST_F(OrcWriteTest, AnOpenWriterTakesLittleMemory) {
  const FileSchema schema = Schema("a:int,b:bigint,c:double,d:string,e:string,f:timestamp");
  const std::vector<Row> rows = {{Int(1), Int(1), Value::Real(1), Text("d"), Text("e"), Int(1)}};
  const auto allocated = [] { return mallinfo2().uordblks + mallinfo2().hblkhd; };
  const std::size_t before = allocated();
  const auto writer = OrcDriver().Create(fs_->Create(NewPath()), schema);
  writer->Write(OwnedBatch(schema.columns, rows));
  EXPECT_LT(allocated(), before + (8 << 20));
}

TEST_F(OrcWriteTest, AFullDiskIsReportedAsItIs) {
  const FileSchema schema = Schema("n:int", {{"orc.stripe.row.count", "1"}});
  const OwnedBatch batch(schema.columns, Column({Int(1)}));
  const auto early = OrcDriver().Create(std::make_unique<SmallDisk>(10), schema);
  EXPECT_TRUE(Fails(ErrorCode::kIo, "no space left", [&] { early->Write(batch); }));
  EXPECT_TRUE(Fails(ErrorCode::kIo, "no space left", [&] { early->Close(); }));
  const auto late = OrcDriver().Create(std::make_unique<SmallDisk>(10), schema);
  EXPECT_TRUE(Fails(ErrorCode::kIo, "no space left", [&] { late->Close(); }));
}

TEST_F(OrcWriteTest, AnAbandonedWriterWritesNothing) {
  const FileSchema schema = Schema("n:int");
  const std::string path = NewPath();
  OrcDriver()
      .Create(fs_->Create(path), schema)
      ->Write(OwnedBatch(schema.columns, Column({Int(1)})));
  EXPECT_EQ(fs_->Stat(path)->size, 0);
}

}  // namespace
}  // namespace skep
