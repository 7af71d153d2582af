"""Random destructive statements, among tangled locations, harm nothing but what they name.

$SKEP_SEED chooses other statements, and SKEP_FULL_SWEEP=1 tries many more.
"""

import itertools
import os
import random
import warnings
from collections import Counter, defaultdict
from dataclasses import dataclass

import pytest
import skep as module

SEED = os.environ.get("SKEP_SEED", "1")
ROUNDS = 200 if os.environ.get("SKEP_FULL_SWEEP") else 4
STEPS = 100
DATABASES = ["default", "d1", "d2"]
INSERT_ONLY = "TBLPROPERTIES ('transactional'='true', 'transactional_properties'='insert_only')"


@dataclass
class Step:
    sql: str
    # Tables, and (table, partition) pairs, whose rows it may change.
    targets: tuple = ()
    # Whoever reads a directory sees what is added to it. These steps may add to a shared one.
    adds: bool = False
    # It names a path and no table, so it may act for the one table that the path is part of.
    names_a_path: bool = False


class World:
    def __init__(self, root, connection, chance):
        self.root, self.connection, self.chance = root, connection, chance
        self.numbers = itertools.count(100)
        self.rows = {}

    def query(self, statement):
        return self.connection.sql(statement).fetchall()

    def observe(self):
        """The rows of each (table, partition). A plain table cannot read a transactional tree."""
        self.tables = [
            f"{database}.{table}"
            for (database,) in self.query("SHOW DATABASES")
            for (table,) in self.query(f"SHOW TABLES IN {database}")
        ]
        self.rows = defaultdict(Counter)
        self.unreadable = set()
        for table in self.tables:
            try:
                for n, *partition in self.query(f"SELECT * FROM {table}"):
                    self.rows[table, "".join(partition)][n] += 1
            except module.Error:
                self.unreadable.add(table)

    def name(self, prefix):
        database = self.chance.choice(DATABASES[:1] + DATABASES)
        return f"{database}.{prefix}{self.chance.randint(1, 3)}"

    def table(self, prefixes="tp"):
        known = [table for table in self.tables if table.split(".")[1][0] in prefixes]
        return self.chance.choice(known) if known else self.name(prefixes[0])

    def value(self):
        return self.chance.choice("abc")

    def path(self):
        database, table = self.table().split(".")
        folder = "warehouse" if database == "default" else f"warehouse/{database}.db"
        inner = self.chance.choice(["", "", f"/k={self.value()}", "/inner"])
        return self.root / self.chance.choice(
            [f"{folder}/{table}{inner}"] * 5
            + [f"pool/{self.value()}{inner}"] * 3
            + [f"links/{self.value()}{inner}"] * 4
            + ["warehouse/d1.db", "pool", "user", "user/home", "user/work", "links/user/home"]
        )

    def turn_a_link(self):
        link = self.root / "links" / self.value()
        target = self.path()
        if "links" not in target.relative_to(self.root).parts and not is_directory(link):
            link.unlink(missing_ok=True)
            link.symlink_to(self.chance.choice([target, os.path.relpath(target, link.parent)]))

    def maybe_location(self):
        return self.chance.choice(["", f"LOCATION '{self.path()}'"])

    def building_step(self):
        kind = self.chance.choice(["", "", "EXTERNAL"])
        plain, parted, value = self.table("t"), self.table("p"), self.value()
        n = next(self.numbers)
        return self.chance.choice(
            [
                f"CREATE DATABASE {self.chance.choice(DATABASES)} {self.maybe_location()}",
                f"CREATE {kind} TABLE {self.name('t')} (n INT) {self.maybe_location()}"
                if self.chance.random() < 0.8
                else f"CREATE TABLE {self.name('t')} (n INT) {INSERT_ONLY}",
                f"CREATE {kind} TABLE {self.name('p')} (n INT)"
                f" PARTITIONED BY (k STRING) {self.maybe_location()}",
                f"ALTER TABLE {parted} ADD PARTITION (k='{value}') {self.maybe_location()}",
                f"ALTER TABLE {parted} PARTITION (k='{value}') SET LOCATION '{self.path()}'",
                f"ALTER TABLE {self.table()} SET LOCATION '{self.path()}'",
                *[f"INSERT INTO {plain} VALUES ({n})"] * 2,
                *[f"INSERT INTO {parted} VALUES ({n}, '{value}')"] * 3,
            ]
        )

    def destructive_step(self):
        any_table, plain, parted, other = self.table(), self.table("t"), *map(self.table, "pp")
        value, new_value, n = self.value(), self.value(), next(self.numbers)
        spec, partition = f"PARTITION (k='{value}')", (parted, value)
        new_name = self.name(any_table.split(".")[1][0])
        database = self.chance.choice(DATABASES)
        overwrite = f"INSERT OVERWRITE TABLE {plain} VALUES ({n})"
        return self.chance.choice(
            [
                Step(f"DROP TABLE {any_table}", (any_table,)),
                Step(f"TRUNCATE TABLE {any_table} FORCE", (any_table,)),
                Step(f"ALTER TABLE {parted} DROP {spec}", (partition,)),
                Step(f"TRUNCATE TABLE {parted} {spec} FORCE", (partition,)),
                Step(overwrite, (plain,), adds=not self.rows[plain, ""]),
                Step(
                    f"INSERT OVERWRITE TABLE {parted} {spec} VALUES ({n})",
                    (partition,),
                    adds=not self.rows[partition],
                ),
                Step(f"ALTER TABLE {any_table} RENAME TO {new_name}", (any_table, new_name)),
                Step(
                    f"ALTER TABLE {parted} {spec} RENAME TO PARTITION (k='{new_value}')",
                    (partition, (parted, new_value)),
                ),
                Step(
                    f"ALTER TABLE {other} EXCHANGE {spec} WITH TABLE {parted}",
                    (partition, (other, value)),
                    adds=True,
                ),
                Step(
                    f"DROP DATABASE {database} CASCADE",
                    tuple(table for table in self.tables if table.startswith(database)),
                ),
                Step(f"LOAD DATA INPATH '{self.path()}' INTO TABLE {plain}", (plain,), adds=True),
                Step(f"ALTER TABLE {plain} COMPACT 'major' AND WAIT", adds=True),
                Step(f"INSERT OVERWRITE DIRECTORY '{self.path()}' SELECT {n}", (), True, True),
                Step(f"dfs -rm -r {self.path()}", names_a_path=True),
                Step(f"SESSION CREATE TEMPORARY TABLE brief (n INT) LOCATION '{self.path()}'"),
            ]
        )


def is_directory(path):
    return path.is_dir() and not path.is_symlink()


def harmed_tables(step, before, after):
    harmed = set()
    for key in before.keys() | after.keys():
        if key not in step.targets and key[0] not in step.targets:
            lost, gained = before[key] - after[key], after[key] - before[key]
            if lost or (gained and not step.adds):
                harmed.add(key[0])
    return harmed


@pytest.mark.parametrize("round", range(ROUNDS))
def test_only_what_a_statement_names_is_changed(skep, monkeypatch, round):
    root = skep.directory
    outside = [root / "user" / name for name in ("home/kept", "work/kept", "kept")]
    for file in outside:
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text("1\n")
    (root / "links").mkdir()
    (root / "links/user").symlink_to(root / "user")
    monkeypatch.setenv("HOME", str(root / "user/home"))
    monkeypatch.chdir(root / "user/work")
    warnings.simplefilter("ignore", module.Warning)
    address = (root / "warehouse", skep.environment.get("SKEP_METASTORE", ""))
    history, outcomes = [], Counter()

    def run(statement):
        history.append(statement)
        try:
            if statement.startswith("SESSION "):
                with module.connect(*address) as brief:
                    brief.sql(statement.removeprefix("SESSION "))
            else:
                connection.sql(statement)
        except module.Error as error:
            assert "Please report this" not in str(error), history
            history[-1] = f"-- {statement}: {error}"
            return False
        return True

    with module.connect(*address) as connection:
        world = World(root, connection, random.Random(f"{SEED}/{round}"))
        world.observe()
        for number in range(STEPS):
            for _ in range(20 if number == 0 else 2):
                if world.chance.random() < 0.1:
                    world.turn_a_link()
                run(world.building_step())
            world.observe()
            before, unreadable = world.rows, world.unreadable
            step = world.destructive_step()
            succeeded = run(step.sql)
            world.observe()
            outcomes[succeeded, any(before[key] - world.rows[key] for key in list(before))] += 1

            story = "\n".join([f"SKEP_SEED={SEED}", *history])
            harmed = harmed_tables(step if succeeded else Step(""), before, world.rows) - unreadable
            if step.adds:
                harmed -= world.unreadable
            assert len(harmed) <= (step.names_a_path and succeeded), f"{harmed}\n{story}"
            assert [file.read_text() for file in outside] == ["1\n"] * 3, story
    assert outcomes[True, True] > 0, "no statement deleted anything"
