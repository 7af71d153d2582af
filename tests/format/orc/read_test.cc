#include <deque>
#include <random>

#include "format/orc/orc_fixture.h"

namespace skep {
namespace {

class OrcReadTest : public OrcTest {
 protected:
  // `instants` are seconds and nanoseconds since the epoch.
  std::string WriteInZone(const std::string& zone,
                          const std::vector<std::pair<std::int64_t, std::int64_t>>& instants) {
    return WriteWithLibrary<orc::TimestampVectorBatch>(
        "t:timestamp", orc::WriterOptions().setTimezoneName(zone), instants.size(),
        [&](auto& batch) {
          for (std::size_t i = 0; i < instants.size(); ++i) {
            std::tie(batch.data[i], batch.nanoseconds[i]) = instants[i];
          }
        });
  }

  static std::int64_t Seconds(std::string_view utc) {
    return SplitNanos(Time(utc).integer()).seconds;
  }

  // Five stripes of kBatchRows rows.
  std::string WriteStripes() {
    return WriteOrc(numbers_, Generate(5 * kBatchRows, [](int i) {
                      return Row{Int(i), Text("a rather long name " + std::to_string(i % 7))};
                    }));
  }

  const FileSchema numbers_ = Schema("n:bigint,s:string", {{"orc.stripe.row.count", "1"}});
  const FileSchema times_ = Schema("t:timestamp");
};

TEST_F(OrcReadTest, RangesThatTileAFileReadEachRowOnce) {
  const std::string path = WriteStripes();
  ASSERT_EQ(Open(path)->getNumberOfStripes(), 5);
  const Lines whole = ReadOrc(path, numbers_);
  ASSERT_EQ(whole.size(), 5 * kBatchRows);
  for (const std::int64_t range_size : {1, 3, 100, 1000}) {
    EXPECT_EQ(ReadOrc(path, numbers_, range_size), whole);
  }
}

TEST_F(OrcReadTest, CountingReadsOnlyTheTailAndThatOnce) {
  const std::string bytes = Load(WriteStripes());
  const auto scan = OrcDriver().StartScan({.schema = numbers_});
  std::int64_t bytes_read = 0;
  std::int64_t read_for_first_range = 0;
  std::size_t rows = 0;
  for (std::int64_t offset = 0; offset < std::ssize(bytes); offset += 50) {
    const auto reader = scan->Open(std::make_unique<CountedFile>(bytes, bytes_read), {offset, 50});
    read_for_first_range = offset == 0 ? bytes_read : read_for_first_range;
    for (duckdb::DataChunk chunk; reader->Next(chunk);) {
      rows += chunk.size();
    }
  }
  EXPECT_EQ(rows, 5 * kBatchRows);
  EXPECT_EQ(bytes_read, read_for_first_range);
}

TEST_F(OrcReadTest, VectorsOutliveTheirReaderAndKeepDictionaries) {
  const std::string path = WriteStripes();
  std::deque<duckdb::DataChunk> chunks;
  {
    const auto scan = OrcDriver().StartScan(OptionsFor(numbers_));
    const auto reader = scan->Open(fs_->Open(path), {0, fs_->Stat(path)->size});
    do {
      chunks.emplace_back().Initialize(duckdb::Allocator::DefaultAllocator(),
                                       {duckdb::LogicalType::BIGINT, duckdb::LogicalType::BLOB});
    } while (reader->Next(chunks.back()));
  }
  ASSERT_EQ(chunks.size(), 6);
  for (std::size_t i = 0; i < 5; ++i) {
    const duckdb::Vector& names = chunks[i].data[1];
    ASSERT_EQ(names.GetVectorType(), duckdb::VectorType::DICTIONARY_VECTOR);
    EXPECT_EQ(duckdb::DictionaryVector::DictionarySize(names).GetIndex(), 7);
    EXPECT_NE(duckdb::DictionaryVector::DictionaryId(names), "");
    EXPECT_EQ(chunks[i].GetValue(0, 0), duckdb::Value::BIGINT(i * kBatchRows));
    EXPECT_EQ(chunks[i].GetValue(1, 0),
              duckdb::Value::BLOB_RAW("a rather long name " + std::to_string(i * kBatchRows % 7)));
  }
}

// DuckDB compares and hashes all 16 bytes of a short string.
TEST_F(OrcReadTest, ShortStringsAreInlinedAndZeroFilled) {
  const FileSchema schema = Schema("s:string");
  const std::string letters = "abcdefghijklmnop";
  const std::string path =
      WriteOrc(schema, Generate(13, [&](int i) { return Row{Text(letters.substr(0, i))}; }));
  duckdb::DataChunk chunk;
  chunk.Initialize(duckdb::Allocator::DefaultAllocator(), {duckdb::LogicalType::BLOB});
  ASSERT_TRUE(
      OrcDriver().StartScan(OptionsFor(schema))->Open(fs_->Open(path), {0, 9})->Next(chunk));
  for (std::uint32_t i = 0; i < 13; ++i) {
    EXPECT_TRUE(duckdb::FlatVector::GetData<duckdb::string_t>(chunk.data[0])[i] ==
                duckdb::string_t(letters.data(), i));
  }
}

TEST_F(OrcReadTest, StripesMayDifferInEncodingAndNulls) {
  const FileSchema schema = Schema("s:string,l:array<string>", {{"orc.stripe.row.count", "4096"}});
  const auto rows = Generate(12'000, [](int i) {
    const bool distinct = i / 4096 == 1;
    const Value text =
        i == 3000 ? kNull : Text("some text " + std::to_string(distinct ? i : i % 3));
    return Row{text, List({text, text, text})};
  });
  EXPECT_EQ(ReadOrc(WriteOrc(schema, rows), schema), Print(schema, rows));
}

// The library's writer chooses among all four kinds of run, and ours makes only two of them.
TEST_F(OrcReadTest, DecodesEveryKindOfRunThatTheLibraryWrites) {
  std::mt19937_64 random(7);
  std::vector<Value> values;
  for (int stretch = 0; stretch < 600; ++stretch) {
    const auto bits = [&](int count) {
      return static_cast<std::int64_t>(random()) >> (64 - count);
    };
    const int width = 1 + stretch % 59;
    std::int64_t value = bits(width);
    for (int left = static_cast<int>(random() % 200); left >= 0; --left) {
      const std::array next = {
          value,
          bits(width),
          value + stretch,
          value - (bits(8) & 63),
          (bits(6) & 31) - 20 + (left % 40 == 0 ? std::abs(bits(width)) : 0),
      };
      value = next[stretch % next.size()];
      values.push_back(stretch % 7 == 0 && left % 3 == 0 ? kNull : Int(value));
    }
  }
  const auto fill = [&](orc::ColumnVectorBatch& batch, std::int64_t* data) {
    batch.hasNulls = true;
    for (std::size_t row = 0; row < values.size(); ++row) {
      batch.notNull[row] = values[row].is_null() ? 0 : 1;
      data[row] = values[row].is_null() ? 0 : values[row].int64();
    }
  };
  for (const bool aligned : {true, false}) {
    orc::WriterOptions options;
    options.setCompressionStrategy(aligned ? orc::CompressionStrategy_SPEED
                                           : orc::CompressionStrategy_COMPRESSION);
    const std::string path = WriteWithLibrary<orc::LongVectorBatch>(
        "n:bigint", options, values.size(), [&](auto& batch) { fill(batch, batch.data.data()); });
    EXPECT_TRUE(ReadOrc(path, Schema("n:bigint")) == Print(Schema("n:bigint"), Column(values)));
  }
  const std::string path = WriteWithLibrary<orc::Decimal64VectorBatch>(
      "d:decimal(18,2)", {}, values.size(), [&](auto& batch) { fill(batch, batch.values.data()); });
  const FileSchema decimals = Schema("d:decimal(18,2)");
  EXPECT_TRUE(ReadOrc(path, decimals) == Print(decimals, Column(values)));
}

TEST_F(OrcReadTest, ProjectsInAnyOrder) {
  const FileSchema schema = Schema("a:int,b:string,c:double");
  ReadOptions options = OptionsFor(schema);
  options.projection = {2, 0, 2};
  const std::string path = WriteOrc(schema, {{Int(1), Text("x"), Value::Real(2.5)}});
  EXPECT_EQ(Read(OrcDriver(), path, options), Lines{"2.5\t1\t2.5"});
}

TEST_F(OrcReadTest, MatchesByNameOrPositionFileByFile) {
  const std::string placeholders =
      WriteOrc(Schema("_col0:int,_col1:string"), {{Int(1), Text("a")}});
  const std::string named =
      WriteOrc(Schema("S:string,extra:int,N:int"), {{Text("b"), Int(9), Int(2)}});
  const FileSchema table = Schema("n:int,s:string,added:array<int>");
  EXPECT_EQ(ReadOrc(placeholders, table), Lines{"1\ta\tNULL"});
  EXPECT_EQ(ReadOrc(named, table), Lines{"2\tb\tNULL"});
  EXPECT_EQ(ReadOrc(named, Schema("other:int")), Lines{"NULL"});
}

TEST_F(OrcReadTest, MatchesInsideStructs) {
  const std::string path = WriteOrc(
      Schema("l:array<struct<A:int,skipped:int,b:string>>,p:struct<_col0:int>,q:struct<x:int>"),
      {{List({List({Int(1), Int(0), Text("x")}), kNull}), List({Int(5)}), List({Int(6)})}});
  EXPECT_EQ(ReadOrc(path, Schema("l:array<struct<b:string,c:struct<d:int>,a:bigint>>,"
                                 "p:struct<n:int>,q:struct<y:int>")),
            Lines{R"([{"b":"x","c":null,"a":1},null])"
                  "\t{\"n\":5}\t{\"y\":null}"});
}

TEST_F(OrcReadTest, PositionalEvolutionCanBeForced) {
  const std::string path = WriteOrc(Schema("a:int,s:struct<x:int>"), {{Int(1), List({Int(2)})}});
  FileSchema renamed = Schema("b:int,t:struct<y:int>");
  EXPECT_EQ(ReadOrc(path, renamed), Lines{"NULL\tNULL"});
  renamed.settings.Set("orc.force.positional.evolution", "true");
  EXPECT_EQ(ReadOrc(path, renamed), Lines{"1\t{\"y\":null}"});
  renamed.properties["orc.force.positional.evolution.level"] = "2";
  EXPECT_EQ(ReadOrc(path, renamed), Lines{"1\t{\"y\":2}"});
}

TEST_F(OrcReadTest, ConvertsChangedTypes) {
  const std::string path =
      WriteOrc(Schema("a:int,b:string,c:decimal(5,2),d:double,e:date"),
               {{Int(127), Text("12"), Int(1255), Value::Real(-128.9), Day("2020-01-02")},
                {Int(128), Text("x"), Int(99999), Value::Real(1e30), kNull}});
  EXPECT_EQ(ReadOrc(path, Schema("a:tinyint,b:int,c:decimal(3,1),d:tinyint,e:string")),
            (Lines{"127\t12\t12.6\t-128\t2020-01-02", "NULL\tNULL\tNULL\tNULL\tNULL"}));
  EXPECT_TRUE(Fails(ErrorCode::kInvalid, "column a is declared as array<int>",
                    [&] { ReadOrc(path, Schema("a:array<int>")); }));
}

TEST_F(OrcReadTest, ConvertsTheElementsOfLongLists) {
  std::vector<Value> numbers;
  std::vector<Value> texts;
  for (int i = 0; i < 5000; ++i) {
    numbers.push_back(i % 9 == 0 ? kNull : Int(i));
    texts.push_back(i % 9 == 0 ? kNull : Text(std::to_string(i)));
  }
  const FileSchema table = Schema("l:array<string>");
  EXPECT_EQ(ReadOrc(WriteOrc(Schema("l:array<int>"), {{List(numbers)}}), table),
            Print(table, {{List(texts)}}));
}

TEST_F(OrcReadTest, TrimsCharAndCutsToTheDeclaredLength) {
  const std::string path = WriteOrc(Schema("c:char(6),s:string"), {{Text("éa"), Text("éa cd")}});
  EXPECT_EQ(ReadOrc(path, Schema("c:string,s:varchar(3)")), Lines{"éa\téa "});
  EXPECT_EQ(ReadOrc(path, Schema("c:varchar(4),s:char(2)")), Lines{"éa\téa"});
}

TEST_F(OrcReadTest, ReadsDecimalsThatHive011LeftUnsized) {
  const std::string sized = WriteOrc(Schema("d:decimal(20,3)", uncompressed_),
                                     Column({Int(1255), Int(-5), kNull, Int(1'000'000)}));
  const std::string path = EditTail(sized, [](Footer& footer, PostScript&) {
    footer.mutable_types(1)->Clear();
    footer.mutable_types(1)->set_kind(orc::DECIMAL);
  });
  EXPECT_EQ(ReadOrc(path, Schema("d:decimal(5,2)")), (Lines{"1.26", "-0.01", "NULL", "NULL"}));
  EXPECT_EQ(ReadOrc(path, Schema("d:double")), (Lines{"1.255", "-0.005", "NULL", "1000.0"}));
}

TEST_F(OrcReadTest, ShowsTimestampsInTheWritersZone) {
  const std::string path = WriteInZone("America/New_York", {{Seconds("2020-01-01 17:00:00"), 1},
                                                            {Seconds("2020-07-01 16:00:00"), 0}});
  FileSchema elsewhere = times_;
  elsewhere.settings.Set("hive.local.time.zone", "Asia/Tokyo");
  EXPECT_EQ(ReadOrc(path, elsewhere),
            (Lines{"2020-01-01 12:00:00.000000001", "2020-07-01 12:00:00"}));
}

TEST_F(OrcReadTest, FractionsNear1970SurviveAZone) {
  const std::string tokyo =
      WriteInZone("Asia/Tokyo", {{Seconds("1969-12-31 18:00:00"), 250'000'000},
                                 {Seconds("1965-04-04 21:07:08"), 500'000'000}});
  EXPECT_EQ(ReadOrc(tokyo, times_), (Lines{"1970-01-01 03:00:00.25", "1965-04-05 06:07:08.5"}));
  const std::string west = WriteInZone("America/Los_Angeles", {{3600, 250'000'000}});
  EXPECT_EQ(ReadOrc(west, times_), Lines{"1969-12-31 17:00:00.25"});
}

TEST_F(OrcReadTest, JavaWritersKnowNoLocalMeanTime) {
  const std::string path =
      WriteInZone("America/Los_Angeles", {{Seconds("1800-01-01 08:00:00"), 0}});
  EXPECT_EQ(ReadOrc(path, times_), Lines{"1800-01-01 00:07:02"});
  EXPECT_EQ(ReadOrc(AsJava(path), times_), Lines{"1800-01-01 00:00:00"});
}

TEST_F(OrcReadTest, TakesJavasZoneNames) {
  const std::string path = WriteInZone("Etc/GMT-8", {{Seconds("2020-01-01 04:00:00"), 0}});
  EXPECT_EQ(ReadOrc(Replace(path, "Etc/GMT-8", "GMT+08:00"), times_), Lines{"2020-01-01 12:00:00"});
  EXPECT_TRUE(Fails(ErrorCode::kCorruptFile, "Mars/Hill",
                    [&] { ReadOrc(Replace(path, "Etc/GMT-8", "Mars/Hill"), times_); }));
}

TEST_F(OrcReadTest, AStripeWithNoZoneIsReadInTheSessions) {
  // The zone moves to a field that the format does not define.
  const std::string path =
      Replace(WriteInZone("Europe/Paris", {{Seconds("2020-07-01 10:00:00"), 0}}),
              "\x1a\x0c"
              "Europe",
              "\x7a\x0c"
              "Europe");
  FileSchema paris = times_;
  paris.settings.Set("hive.local.time.zone", "Europe/Paris");
  EXPECT_EQ(ReadOrc(path, paris), Lines{"2020-07-01 12:00:00"});
  EXPECT_EQ(ReadOrc(path, times_), Lines{"2020-07-01 11:00:00"});
}

TEST_F(OrcReadTest, FollowsTheFilesCalendarAndTakesUnmarkedFilesAsHybrid) {
  FileSchema schema = Schema("d:date,t:timestamp", uncompressed_);
  const std::string marked = WriteOrc(schema, {{Int(-349846), Time("1012-02-27 07:08:09.123")}});
  const Lines proleptic = {"1012-02-27\t1012-02-27 07:08:09.123"};
  const Lines hybrid = {"1012-02-21\t1012-02-21 07:08:09.123"};
  EXPECT_EQ(ReadOrc(marked, schema), proleptic);
  EXPECT_EQ(ReadOrc(AsJava(marked), schema), hybrid);

  schema.properties["orc.proleptic.gregorian.default"] = "true";
  EXPECT_EQ(ReadOrc(AsJava(marked), schema), proleptic);
  const std::string marked_hybrid = EditTail(marked, [](Footer& footer, PostScript&) {
    footer.set_calendar(orc_format::kHybridCalendar);
  });
  EXPECT_EQ(ReadOrc(marked_hybrid, schema), hybrid);
}

TEST_F(OrcReadTest, EmptyFilesHaveNoRows) {
  EXPECT_EQ(ReadOrc(WriteOrc(numbers_, {}), numbers_), Lines{});
  duckdb::DataChunk chunk;
  EXPECT_FALSE(OrcDriver().StartScan({})->Open(fs_->Open(Save("")), {0, 0})->Next(chunk));
}

TEST_F(OrcReadTest, ATruncatedFileIsNamed) {
  const std::string bytes = Load(WriteOrc(numbers_, {{Int(1), Text("x")}}));
  for (std::size_t size = 1; size < bytes.size(); ++size) {
    const std::string path = Save(bytes.substr(0, size));
    ASSERT_TRUE(Fails(ErrorCode::kCorruptFile, path, [&] { ReadOrc(path, numbers_); })) << size;
  }
  const std::string text = Save("1,one\n2,two\n");
  EXPECT_TRUE(
      Fails(ErrorCode::kCorruptFile, text, [&] { OrcDriver().CheckFile(*fs_->Open(text)); }));
}

TEST_F(OrcReadTest, AStripeThatNoRangeWouldReadIsDamage) {
  const std::string sound = WriteOrc(Schema("n:bigint", uncompressed_), Column({Int(1)}));
  const std::string misplaced = EditTail(
      sound, [](Footer& footer, PostScript&) { footer.mutable_stripes(0)->set_offset(1'000'000); });
  const std::string lost =
      EditTail(sound, [](Footer& footer, PostScript&) { footer.clear_stripes(); });
  for (const std::string& path : {misplaced, lost}) {
    EXPECT_TRUE(Fails(ErrorCode::kCorruptFile, path, [&] { ReadOrc(path, numbers_); }));
  }
}

// ORC has no checksums, so a changed byte can go unnoticed. It must never crash.
TEST_F(OrcReadTest, SurvivesDamageToAnyByte) {
  const FileSchema schema = Schema(
      "n:int,s:string,t:timestamp,m:map<string,array<decimal(20,2)>>,u:uniontype<int,string>",
      {{"orc.compress", "NONE"}, {"orc.row.index.stride", "8"}, {"orc.bloom.filter.columns", "n"}});
  const std::string bytes = Load(WriteOrc(
      schema, Generate(20, [](int i) {
        const Value text = Text(std::to_string(i * 1001));
        return Row{Int(i), Text(i % 2 == 0 ? "even" : "odd"), i % 3 == 0 ? kNull : Int(i),
                   List({List({text, List({Int(i), kNull})})}), List({Int(1), kNull, text})};
      })));
  ReadOptions options = OptionsFor(schema);
  options.predicate = {Op::kIn, 0, {Int(9), Int(19)}};
  std::seed_seq seed{1};
  std::mt19937 random(seed);
  int noticed = 0;
  for (std::size_t at = 0; at < bytes.size(); ++at) {
    std::string damaged = bytes;
    damaged[at] = static_cast<char>(damaged[at] ^ (1 + random() % 255));
    const std::string path = Save(damaged);
    try {
      Read(OrcDriver(), path, options);
    } catch (const Error& error) {
      EXPECT_NE(std::string_view(error.what()).find(path), std::string::npos) << error.what();
      ++noticed;
    }
    fs_->Remove(path);
  }
  EXPECT_GT(noticed, 0);
}

}  // namespace
}  // namespace skep
