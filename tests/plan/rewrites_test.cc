// What each rewrite leaves of a plan. tests/sql checks the rows that such plans give.

#include "plan/rewrites.h"

#include <algorithm>

#include <gtest/gtest.h>

#include "base/strings.h"
#include "hiveql/parser.h"
#include "model/scan_columns.h"
#include "plan/analyzer.h"
#include "plan/memory_catalog.h"

namespace skep::plan {
namespace {

using Texts = std::vector<std::string>;

class Rewrites : public testing::Test {
 protected:
  Rewrites() {
    const std::vector<Field> columns = {
        {"id", TypeKind::kInt}, {"item", TypeKind::kString}, {"price", TypeKind::kDouble}};
    const std::vector<Field> keys = {{"d", TypeKind::kInt}, {"r", TypeKind::kString}};
    const Texts partitions = {"d=1/r=eu", "d=1/r=us", "d=2/r=eu", "d=10/r=eu"};
    catalog.Add("sales", columns, keys, partitions);
    catalog.Add("returns", columns, keys, partitions);
    catalog.Add("four", columns, {}, {}, {4, {"id"}});
    catalog.Add("six", columns, {}, {}, {6, {"id"}});
    catalog.Add("eight", columns, {}, {}, {8, {"id"}});
    catalog.Add("sorted", columns, {}, {}, {4, {"id"}, {{"id"}}});
    catalog.Add("acid", columns, {}, {}, {4, {"id"}}, {{"transactional", "true"}});
  }

  PlanPtr Optimized(const std::string& query) {
    return Optimize(Analyzer(context).AnalyzeQuery(*ParseQuery(query)), context).plan;
  }

  // For each scan, in order.
  Texts Partitions(const std::string& query) {
    Texts scans;
    ForEachScan(*Optimized(query), [&](const Scan& scan) {
      Texts names;
      for (const auto& partition : scan.partitions) {
        names.push_back(partition->name);
      }
      scans.push_back(skep::Join(names, " "));
    });
    return scans;
  }

  Texts Columns(const std::string& query) {
    Texts scans;
    ForEachNode(*Optimized(query), [&](const Plan& node) {
      if (const Scan* scan = node.As<Scan>()) {
        Texts names;
        for (const Column& column : node.output) {
          names.push_back(ScanColumns(*scan->table)[scan->IndexOf(column.id)].name);
        }
        scans.push_back(skep::Join(names, " "));
      }
    });
    return scans;
  }

  std::optional<BucketPairing> Pairing(const std::string& from) {
    std::optional<BucketPairing> pairing;
    ForEachNode(*Optimized("SELECT a.item, b.item FROM " + from), [&](const Plan& node) {
      if (const Join* join = node.As<Join>()) {
        pairing = join->buckets;
      }
    });
    return pairing;
  }

  std::ptrdiff_t BucketsRead(const std::string& condition) {
    std::ptrdiff_t count = -1;
    ForEachScan(*Optimized("SELECT * FROM eight WHERE " + condition), [&](const Scan& scan) {
      const std::vector<bool> read = SelectBuckets(*scan.table, *scan.partitions[0], scan.buckets);
      count = 8 - std::ranges::count(read, false);
    });
    return count;
  }

  int CountReused(const std::string& query) {
    int count = 0;
    ForEachNode(*Optimized(query),
                [&](const Plan& node) { count += node.As<Reused>() != nullptr ? 1 : 0; });
    return count;
  }

  static constexpr const char* kAll = "d=1/r=eu d=1/r=us d=2/r=eu d=10/r=eu";
  MemoryCatalog catalog;
  Settings settings;
  Context context{catalog, settings, {.database = "default"}, [this](const TableName& name) {
                    return catalog.GetTable(name);
                  }};
};

TEST_F(Rewrites, ALeadingColumnIsPrunedInTheCatalogsIndex) {
  EXPECT_EQ(Partitions("SELECT * FROM sales WHERE d = 1"), Texts{"d=1/r=eu d=1/r=us"});
  EXPECT_EQ(catalog.partitions_fetched, 2U);
}

TEST_F(Rewrites, RangesCompareAsTheColumnsTypeAndNotAsText) {
  EXPECT_EQ(Partitions("SELECT * FROM sales WHERE d > 2"), Texts{"d=10/r=eu"});
}

TEST_F(Rewrites, AnyConditionOnPartitionColumnsPrunes) {
  EXPECT_EQ(Partitions("SELECT * FROM sales WHERE upper(r) = 'US'"), Texts{"d=1/r=us"});
  EXPECT_EQ(Partitions("SELECT * FROM sales WHERE d = 2 OR r = 'us'"), Texts{"d=1/r=us d=2/r=eu"});
  EXPECT_EQ(Partitions("SELECT * FROM sales WHERE d = 7"), Texts{""});
}

TEST_F(Rewrites, AConditionOnDataColumnsMayHoldInAnyPartition) {
  EXPECT_EQ(Partitions("SELECT * FROM sales WHERE d = 2 OR id = 5"), Texts{kAll});
  EXPECT_EQ(Partitions("SELECT * FROM sales WHERE NOT (d = 2 AND id = 5)"), Texts{kAll});
  EXPECT_EQ(Partitions("SELECT * FROM sales WHERE (d = 2 AND id = 5) OR (d = 10 AND id = 6)"),
            Texts{"d=2/r=eu d=10/r=eu"});
}

TEST_F(Rewrites, ARandomConditionPrunesNothing) {
  EXPECT_EQ(Partitions("SELECT * FROM sales WHERE d < rand() * 3"), Texts{kAll});
}

TEST_F(Rewrites, ConditionsReachThroughSubqueriesUnionsAndGroups) {
  EXPECT_EQ(Partitions("SELECT * FROM (SELECT d + 1 AS next FROM sales UNION ALL "
                       "SELECT d FROM returns) u WHERE next = 2"),
            (Texts{"d=1/r=eu d=1/r=us", "d=2/r=eu"}));
  EXPECT_EQ(Partitions("SELECT d, count(*) FROM sales GROUP BY d HAVING d = 2"), Texts{"d=2/r=eu"});
}

TEST_F(Rewrites, ConditionsStopWhereOtherRowsWouldChangeTheResult) {
  EXPECT_EQ(Partitions("SELECT * FROM (SELECT d FROM sales ORDER BY id LIMIT 3) s WHERE d = 2"),
            Texts{kAll});
  EXPECT_EQ(Partitions("SELECT * FROM (SELECT d, rank() OVER (ORDER BY id) AS n FROM sales) s "
                       "WHERE d = 2"),
            Texts{kAll});
}

TEST_F(Rewrites, AnInnerJoinsKeysCarryConditionsToItsOtherSide) {
  EXPECT_EQ(Partitions("SELECT * FROM sales s JOIN returns t ON s.d = t.d WHERE s.d = 2"),
            (Texts{"d=2/r=eu", "d=2/r=eu"}));
}

TEST_F(Rewrites, AnOuterJoinKeepsItsPreservedSideWhole) {
  EXPECT_EQ(Partitions("SELECT * FROM sales s LEFT JOIN returns t ON s.id = t.id AND s.d = 1 "
                       "AND t.d = 2"),
            (Texts{kAll, "d=2/r=eu"}));
  // Without the partitions that match, more rows would be padded with NULLs, and pass.
  EXPECT_EQ(Partitions("SELECT * FROM sales s LEFT JOIN returns t ON s.id = t.id "
                       "WHERE t.d IS NULL"),
            (Texts{kAll, kAll}));
}

TEST_F(Rewrites, StrictModeWantsAPartitionFilter) {
  settings.Set("hive.strict.checks.no.partition.filter", "true");
  EXPECT_EQ(Partitions("SELECT * FROM sales WHERE d = 2"), Texts{"d=2/r=eu"});
  try {
    Optimized("SELECT * FROM sales WHERE id = 2");
    ADD_FAILURE() << "it was planned";
  } catch (const Error& error) {
    EXPECT_EQ(error.code(), ErrorCode::kNoPartitionFilter);
  }
}

TEST_F(Rewrites, AScanReadsOnlyTheColumnsThatMatter) {
  EXPECT_EQ(Columns("SELECT item FROM four WHERE price > 1"), Texts{"item price"});
  EXPECT_EQ(Columns("SELECT count(*) FROM four"), Texts{""});
  EXPECT_EQ(Columns("SELECT id FROM (SELECT id, sum(price) AS total FROM four GROUP BY id) s"),
            Texts{"id"});
  EXPECT_EQ(Columns("SELECT id FROM (SELECT * FROM four UNION ALL SELECT * FROM six) u"),
            (Texts{"id", "id"}));
}

TEST_F(Rewrites, ColumnsThatTellRowsApartAreKept) {
  EXPECT_EQ(Columns("SELECT id FROM (SELECT DISTINCT id, item FROM four) s"), Texts{"id item"});
  EXPECT_EQ(Columns("SELECT id FROM (SELECT id, item FROM four EXCEPT SELECT id, item FROM six) u"),
            (Texts{"id item", "id item"}));
}

TEST_F(Rewrites, EqualityOnTheBucketColumnReadsOneBucket) {
  EXPECT_EQ(BucketsRead("id = 5"), 1);
  EXPECT_EQ(BucketsRead("id = 5 AND price > 1"), 1);
  EXPECT_EQ(BucketsRead("id > 5"), 8);
  EXPECT_EQ(BucketsRead("id = 5 OR price > 1"), 8);
}

TEST_F(Rewrites, BucketsPairUpIfOneCountDividesTheOther) {
  const std::optional<BucketPairing> pairing = Pairing("four a JOIN eight b ON a.id = b.id");
  ASSERT_TRUE(pairing);
  EXPECT_EQ(pairing->groups, 4);
  EXPECT_FALSE(pairing->order);
  EXPECT_FALSE(Pairing("four a JOIN six b ON a.id = b.id"));
}

TEST_F(Rewrites, SortedBucketsAreMerged) {
  EXPECT_TRUE(Pairing("sorted a JOIN sorted b ON a.id = b.id").value().order);
}

TEST_F(Rewrites, OtherJoinsAreLeftToTheEngine) {
  EXPECT_FALSE(Pairing("four a JOIN eight b ON a.item = b.item"));
  EXPECT_FALSE(Pairing("four a JOIN eight b ON a.id = b.id + 1"));
  EXPECT_FALSE(Pairing("four a LEFT JOIN eight b ON a.id = b.id AND a.price < b.price"));
  EXPECT_FALSE(Pairing("four a JOIN acid b ON a.id = b.id"));
  settings.Set("skep.join.by.bucket", "false");
  EXPECT_FALSE(Pairing("four a JOIN eight b ON a.id = b.id"));
}

TEST_F(Rewrites, ARandomCommonTableIsComputedOnceForAllItsReaders) {
  const std::string sample = "WITH s AS (SELECT id, rand() AS n FROM four) ";
  EXPECT_EQ(CountReused(sample + "SELECT a.n, b.n FROM s a JOIN s b ON a.id = b.id"), 2);
  EXPECT_EQ(CountReused(sample + "SELECT n FROM s"), 0);
}

}  // namespace
}  // namespace skep::plan
