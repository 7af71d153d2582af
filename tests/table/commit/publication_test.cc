// The commit protocol, with each kind of fault at every step, and again at every step of the
// recovery. tests/faults does the like to the whole program, on real files.

#include "table/commit/publication.h"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include "metastore/connect/connect.h"
#include "table/commit/fakes.h"
#include "table/commit/intent_runner.h"
#include "temp_directory.h"

namespace skep {
namespace {

using Entries = FakeStorage::Entries;

struct Scenario {
  std::string name;
  Entries before;
  Entries after;
  std::function<void(Publication&)> plan;
};

void PrintTo(const Scenario& scenario, std::ostream* out) {
  *out << scenario.name;
}

StagedFile Write(Publication& publication, const FilePlace& place, const std::string& name) {
  StagedFile file{.name = name};
  const std::unique_ptr<OutputFile> output = publication.Create(place, file);
  output->Append("new rows");
  output->Close();
  return file;
}

Permit Allow(Publication& publication, const std::string& path) {
  return publication.rule().Judge(path, Extent::kEntry, Owner()).Require("delete");
}

// The new file takes the name of one of the two old ones.
Scenario Overwrite(const std::string& name, const std::string& table) {
  return {name,
          {{table + "/", ""}, {table + "/000000_0", "old rows"}, {table + "/000001_0", "more"}},
          {{table + "/", ""}, {table + "/000000_0", "new rows"}},
          [table](Publication& publication) {
            const StagedFile file = Write(publication, {table, table, true}, "000000_0");
            for (const char* old : {"/000000_0", "/000001_0"}) {
              publication.Delete(Allow(publication, table), FileInfo{table + old}, table);
            }
            publication.Move(file.path, table + "/000000_0");
          }};
}

// An object store needs no entries for the new directories.
Scenario AddDelta(const std::string& name, const std::string& table) {
  const std::string delta = table + "/d=1/delta_1";
  Entries after = {
      {table + "/", ""}, {delta + "/bucket_0", "new rows"}, {delta + "/_orc_acid_version", "2"}};
  if (!IsObjectPath(table)) {
    after.insert({{table + "/d=1/", ""}, {delta + "/", ""}});
  }
  return {name, {{table + "/", ""}}, after, [=](Publication& publication) {
            const FilePlace place{delta, table, true};
            const std::string staged = publication.Gather(
                place, {Write(publication, place, "bucket_0")}, {{"_orc_acid_version", "2"}});
            publication.MakeDirectories(table + "/d=1");
            publication.Move(staged, delta);
          }};
}

Scenario RenamePartition() {
  return {"RenamePartition",
          {{"/w/t/", ""}, {"/w/t/y=1/", ""}, {"/w/t/y=1/m=1/", ""}, {"/w/t/y=1/m=1/f", "rows"}},
          {{"/w/t/", ""}, {"/w/t/y=2/", ""}, {"/w/t/y=2/m=1/", ""}, {"/w/t/y=2/m=1/f", "rows"}},
          [](Publication& publication) {
            publication.MakeDirectories("/w/t/y=2");
            publication.Move(Allow(publication, "/w/t/y=1/m=1"), "/w/t/y=1/m=1", "/w/t/y=2/m=1");
            publication.RemoveIfEmpty(Allow(publication, "/w/t/y=1"));
          }};
}

// One statement, and whoever comes after it.
class World {
 public:
  World(const Scenario& scenario, Metastore& metastore)
      : scenario_(scenario), metastore_(metastore) {
    storage.entries = scenario.before;
  }

  // Returns the statement's error, if it failed.
  std::optional<ErrorCode> Run() {
    FakeTransaction transaction(faults, storage, stored);
    TableContext context{warehouse_,  storage,   metastore_.catalog(), metastore_.transactions(),
                         transaction, settings_, cancellation,         warnings_};
    try {
      Publication publication(context);
      scenario_.plan(publication);
      publication.Change(DropPartition{{"default", "t"}, "d=0"});
      publication.Commit();
    } catch (const Error& error) {
      return error.code();
    }
    return std::nullopt;
  }

  // Returns false if it was stopped.
  bool Recover() {
    FakeTransaction adopted(faults, storage, stored);
    try {
      IntentRunner(storage, adopted).Resume(warnings_);
    } catch (const Error&) {
      return false;
    }
    return true;
  }

  // Without scratch directories, which no reader looks into.
  Entries Visible() const {
    Entries visible = storage.entries;
    std::erase_if(visible, [](const auto& entry) {
      return entry.first.find("/.skep-") != std::string::npos;
    });
    return visible;
  }

  // Returns whether the statement happened.
  bool ExpectAllOrNothing() const {
    EXPECT_LE(stored.changes, 1U);
    EXPECT_EQ(storage.entries, stored.changes > 0 ? scenario_.after : scenario_.before);
    EXPECT_EQ(storage.uploads, Entries());
    EXPECT_FALSE(stored.intent);
    return stored.changes > 0;
  }

  Faults faults;
  FakeStorage storage{faults};
  Stored stored;
  Cancellation cancellation;

 private:
  const Scenario& scenario_;
  Metastore& metastore_;
  const std::string warehouse_ = "/w";
  const Settings settings_;
  Warnings warnings_;
};

class Protocol : public testing::TestWithParam<Scenario> {
 protected:
  // Calls `check` after each run, with the fault at its first call, its second, and so on.
  void Sweep(Fault fault, const std::function<void(World&, std::optional<ErrorCode>, int)>& check) {
    for (int call = 0; !HasFailure(); ++call) {
      SCOPED_TRACE(fmt::format("fault {} at call {}", static_cast<int>(fault), call));
      World world(GetParam(), *metastore);
      world.faults.Arm(fault, call);
      const std::optional<ErrorCode> error = world.Run();
      if (!world.faults.has_struck()) {
        EXPECT_GE(call, 6) << "too few calls were tried";
        return;
      }
      world.faults.Disarm();
      check(world, error, call);
    }
  }

  const TempDirectory directory;
  // Empty, so no other table has a claim on any path.
  const std::unique_ptr<Metastore> metastore = OpenMetastore({directory.path()});
};

TEST_P(Protocol, CommitsAndLeavesNoTrace) {
  World world(GetParam(), *metastore);
  EXPECT_EQ(world.Run(), std::nullopt);
  EXPECT_TRUE(world.ExpectAllOrNothing());
}

TEST_P(Protocol, ACancelledStatementChangesNothing) {
  World world(GetParam(), *metastore);
  world.cancellation.Request();
  EXPECT_EQ(world.Run(), ErrorCode::kCancelled);
  EXPECT_FALSE(world.ExpectAllOrNothing());
}

TEST_P(Protocol, AFailedCallLeavesWhatTheStatementReports) {
  for (const Fault fault : {Fault::kRefusal, Fault::kLostReply}) {
    Sweep(fault, [&](World& world, std::optional<ErrorCode> error, int /*call*/) {
      const bool is_known = error != ErrorCode::kCommitUnknown;
      if (is_known) {
        EXPECT_EQ(world.Visible(), error ? GetParam().before : GetParam().after);
      }
      ASSERT_TRUE(world.Recover());
      const bool happened = world.ExpectAllOrNothing();
      EXPECT_TRUE(!is_known || happened == !error);
    });
  }
}

TEST_P(Protocol, ADeadWritersStatementHappensWhollyOrNotAtAll) {
  for (const Fault fault : {Fault::kDeathBefore, Fault::kDeathAfter}) {
    std::set<bool> outcomes;
    Sweep(fault, [&](World& world, std::optional<ErrorCode> error, int /*call*/) {
      ASSERT_TRUE(world.Recover());
      const bool happened = world.ExpectAllOrNothing();
      EXPECT_TRUE(happened || error) << "what was acknowledged stays";
      outcomes.insert(happened);
    });
    EXPECT_TRUE(outcomes.contains(true));
  }
}

TEST_P(Protocol, RecoveryCanItselfFailOrDieAtAnyStep) {
  Sweep(Fault::kDeathAfter, [&](World& /*world*/, std::optional<ErrorCode> error, int death) {
    for (const Fault fault : {Fault::kRefusal, Fault::kLostReply, Fault::kDeathAfter}) {
      bool has_struck = true;
      for (int call = 0; has_struck && !HasFailure(); ++call) {
        SCOPED_TRACE(fmt::format("fault {} at call {} of recovery", static_cast<int>(fault), call));
        World world(GetParam(), *metastore);
        world.faults.Arm(Fault::kDeathAfter, death);
        world.Run();
        world.faults.Arm(fault, call);
        world.Recover();
        has_struck = world.faults.has_struck();
        world.faults.Disarm();
        ASSERT_TRUE(world.Recover());
        EXPECT_TRUE(world.ExpectAllOrNothing() || error);
      }
    }
  });
}

using Recovery = Protocol;

TEST_F(Recovery, UndoesAStatementWhoseTargetWasTakenMeanwhile) {
  const Scenario scenario = AddDelta("", "/w/t");
  World world(scenario, *metastore);
  for (int call = 0; !world.stored.intent || world.stored.intent->steps.empty(); ++call) {
    world.storage.entries = scenario.before;
    world.stored = {};
    world.faults.Arm(Fault::kDeathAfter, call);
    ASSERT_TRUE(world.Run());
  }
  world.faults.Disarm();
  Entries theirs = {{"/w/t/d=1/", ""}, {"/w/t/d=1/delta_1/", ""}, {"/w/t/d=1/delta_1/f", "theirs"}};
  world.storage.entries.insert(theirs.begin(), theirs.end());
  ASSERT_TRUE(world.Recover());
  theirs.insert(scenario.before.begin(), scenario.before.end());
  EXPECT_EQ(world.storage.entries, theirs);
  EXPECT_EQ(world.stored.changes, 0U);
}

INSTANTIATE_TEST_SUITE_P(Statements, Protocol,
                         testing::Values(Overwrite("Overwrite", "/w/t"),
                                         Overwrite("OverwriteObjects", "s3a://bucket/t"),
                                         AddDelta("AddDelta", "/w/t"),
                                         AddDelta("AddDeltaOfObjects", "s3a://bucket/t"),
                                         RenamePartition()),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace skep
