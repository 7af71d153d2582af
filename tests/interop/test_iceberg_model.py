"""Engines take turns on one Iceberg table. After each step, all must agree with a model.

$SKEP_SEED chooses the steps. In each of $SKEP_MODEL_ROUNDS rounds, each engine does everything that
it can, in a random order. $SKEP_ENGINES, such as "spark,pyiceberg", replaces the teams below.
"""

import contextlib
import os
import random
import struct
from datetime import date, datetime
from decimal import Decimal

import pytest
from iceberg_engines import DATABASE, PyIcebergEngine, SkepEngine, SparkEngine, TrinoEngine
from iceberg_model import MAP, STRUCT, VALUES, WIDER, Column, Model
from peers import Spark, Trino
from serving import Server, eventually

SEED = os.environ.get("SKEP_SEED", "1")
ROUNDS = int(os.environ.get("SKEP_MODEL_ROUNDS", "1"))
# The first of a team creates the table.
TEAMS = [
    "skep,pyiceberg",
    "pyiceberg,skep",
    pytest.param("spark,skep,trino,pyiceberg", marks=pytest.mark.thorough),
]
if "SKEP_ENGINES" in os.environ:
    TEAMS = [os.environ["SKEP_ENGINES"]]

# Each is a method of Turns, and of the engines that can do it.
ROUND = [
    *["append"] * 3,
    *["delete", "update", "merge", "change_spec"] * 2,
    *["overwrite", "add_column", "rename_column", "drop_column", "widen_column"],
    *["compact", "optimize", "expire", "expire_all", "roll_back"],
]


def decode(value, kind):
    """What a client gave, as the model would have it."""
    if value is None:
        return None
    if kind == "float":
        return struct.unpack("f", struct.pack("f", float(value)))[0]
    if kind == "double":
        return float(value)
    if kind.startswith("decimal"):
        return Decimal(value)
    if kind in ("date", "timestamp"):
        return (date if kind == "date" else datetime).fromisoformat(str(value))
    if kind == STRUCT and isinstance(value, list):
        return dict(zip("xy", value))
    return dict(value) if kind == MAP else value


class Turns:
    """Each step changes the model and has one engine do the same."""

    def __init__(self, engines, metadata, history):
        self.engines, self.metadata, self.history = engines, metadata, history
        self.random = random.Random(f"{SEED} {[engine.name for engine in engines]}")
        self.model = Model(self.random)
        self.rows_at = {}  # By snapshot id.

    def run(self):
        self.take(self.engines[0], "create")
        for _ in range(ROUNDS):
            turns = [(e, step) for e in self.engines for step in ROUND if hasattr(e, step)]
            self.random.shuffle(turns)
            for engine, step in turns:
                if len(self.model.rows) < 6:
                    self.take(engine, "append")
                self.take(engine, step)

    def take(self, engine, step, *arguments):
        getattr(self, step)(engine, *arguments)
        for reader in self.engines:
            self.compare(reader)
            self.compare(reader, self.model.new_condition(reader.gets_wrong))
        if ancestors := self.metadata.ancestors():
            self.rows_at[ancestors[0]] = self.model.rows

    def do(self, engine, step, *arguments):
        self.history.append(f"{engine.name}: {step}{arguments}")
        getattr(engine, step)(*arguments)

    def compare(self, engine, condition=None):
        self.history.append(f"{engine.name} reads {condition or 'every row'}")
        kinds = {column.name: column.type for column in self.model.columns}
        found = [
            [(name, decode(value, kinds.get(name, ""))) for name, value in row]
            for row in engine.select(condition)
        ]
        found.sort(key=lambda row: row[0][1])
        expected = self.model.expected(condition)
        ids, expected_ids = ([row[0][1] for row in rows] for rows in (found, expected))
        assert ids == expected_ids, f"{self.history[-1]}: ids {ids}, not {expected_ids}"
        for row, expected_row in zip(found, expected):
            assert row == expected_row, f"{self.history[-1]}: {row}, not {expected_row}"
        self.history.pop()

    def create(self, engine):
        self.model.set_spec(self.model.new_spec())
        self.do(engine, "create", self.model.columns, self.model.spec)

    def append(self, engine):
        rows = self.model.new_rows()
        self.do(engine, "append", rows)
        self.model.put(rows)

    def overwrite(self, engine):
        """Replaces the partitions that it writes, which means little for files of an older spec."""
        model = self.model
        transforms = {field.transform for field in model.spec}
        if hasattr(engine, "try_overwrite") and (
            "bucket" in transforms or "DATA" in self.metadata.older_files()
        ):
            self.take(engine, "refused_overwrite")
        if not transforms <= set(engine.overwritable):
            self.take(engine, "change_spec", engine.overwritable)
        if self.metadata.older_files():
            self.take(engine, "compact")
        if self.metadata.older_files():
            return  # Delete files can outlive the data that they applied to.
        rows = [model.new_row() for _ in range(2)]
        written = set(map(model.partition_of, rows))
        self.do(engine, "overwrite", rows)
        model.remove({i for i, row in model.rows.items() if model.partition_of(row) in written})
        model.put(rows)

    def refused_overwrite(self, engine):
        self.history.append(f"{engine.name}: an overwrite that must be refused")
        result = engine.try_overwrite(self.model.new_rows())
        assert result.returncode == 1
        assert "overwrit" in result.stderr.lower(), result.stderr

    def delete(self, engine):
        condition = self.model.new_narrow_condition(engine.gets_wrong)
        self.do(engine, "delete", condition)
        self.model.remove(self.model.matching(condition))

    def update(self, engine):
        condition = self.model.new_narrow_condition(engine.gets_wrong)
        values = {c: self.model.new_value(c) for c in self.random.sample(self.model.columns[1:], 2)}
        self.do(engine, "update", values, condition)
        self.model.put({**row, **values} for row in self.model.matching(condition).values())

    def merge(self, engine):
        model = self.model
        matched = [model.new_row(i) for i in self.random.sample(sorted(model.rows), 3)]
        added = [model.new_row() for _ in range(2)]
        column = self.random.choice(model.columns[1:])
        self.do(engine, "merge", matched + added, column)
        model.put(added + [{**model.rows[row[model.id]], column: row[column]} for row in matched])
        model.remove({row[model.id] for row in matched if row[model.id] % 3 == 0})

    def add_column(self, engine):
        column = Column(self.model.new_name(), self.random.choice(list(VALUES)))
        self.do(engine, "add_column", column)
        self.model.columns.append(column)

    def rename_column(self, engine):
        column, name = self.random.choice(self.model.columns[1:]), self.model.new_name()
        self.do(engine, "rename_column", column, name)
        # Old specs keep the name for their fields, and Iceberg lets no other column take it.
        if column not in self.model.ever_partitioned:
            self.model.free_names.append(column.name)
        column.name = name

    def drop_column(self, engine):
        """Iceberg's libraries cannot read a spec whose column is gone, even an old spec."""
        model = self.model
        if columns := [c for c in model.columns[1:] if c not in model.ever_partitioned]:
            column = self.random.choice(columns)
            self.do(engine, "drop_column", column)
            model.columns.remove(column)
            model.free_names.append(column.name)

    def widen_column(self, engine):
        if columns := [column for column in self.model.columns[1:] if column.type in WIDER]:
            column = self.random.choice(columns)
            self.do(engine, "widen_column", column, WIDER[column.type])
            column.type, column.widened_from = WIDER[column.type], column.type

    def change_spec(self, engine, transforms=None):
        while (spec := self.model.new_spec(transforms)) == self.model.spec:
            pass
        self.do(engine, "change_spec", self.model.spec, spec)
        self.model.set_spec(spec)

    def compact(self, engine):
        self.do(engine, "compact")

    def optimize(self, engine):
        self.do(engine, "optimize")

    def expire(self, engine):
        count = self.random.randint(1, 4)
        kept = self.metadata.ancestors()[:count]
        self.do(engine, "expire", count)
        self.compare_snapshots(set(kept))

    def expire_all(self, engine):
        kept = self.metadata.ancestors()[:1]
        self.do(engine, "expire_all")
        self.compare_snapshots(set(kept))

    def roll_back(self, engine):
        """The rows go back. The schema and the spec do not."""
        self.take(engine, "append")  # So that there is a snapshot to undo.
        known = [snapshot for snapshot in self.metadata.ancestors()[1:] if snapshot in self.rows_at]
        snapshot, before = self.random.choice(known[:4]), self.metadata.snapshots()
        self.do(engine, "roll_back", snapshot)
        self.model.rows = self.rows_at[snapshot]
        self.compare_snapshots(before)

    def compare_snapshots(self, expected):
        for engine in self.engines:
            assert engine.snapshots() == expected, engine.name


@pytest.fixture
def server(skep):
    with Server(skep.warehouse) as running:
        skep.sql(f"CREATE DATABASE {DATABASE}")
        yield running


@pytest.fixture
def start_engine(skep, server, tmp_path_factory):
    with contextlib.ExitStack() as stack:

        def start(name, history):
            port = server.metastore_port
            if name == "skep":
                return SkepEngine(skep, history)
            if name == "pyiceberg":
                return PyIcebergEngine(port)
            home = tmp_path_factory.mktemp(name)
            if name == "spark":
                spark = stack.enter_context(Spark(home, port, server.warehouse, iceberg=True))
                return SparkEngine(spark.sql, history)
            assert name == "trino", f"no engine is called {name}"
            trino = stack.enter_context(Trino(home, port))
            skep.sql("CREATE TABLE probe AS SELECT 1")
            eventually(lambda: trino.can_read("probe"))
            return TrinoEngine(trino.sql, history)

        yield start


@pytest.mark.parametrize("team", TEAMS)
def test_engines_take_turns(server, start_engine, team):
    history = []
    engines = [start_engine(name, history) for name in team.split(",")]
    try:
        Turns(engines, PyIcebergEngine(server.metastore_port), history).run()
    except Exception:
        print(*history, sep="\n")
        print(f"SKEP_SEED={SEED} SKEP_MODEL_ROUNDS={ROUNDS} SKEP_ENGINES={team}")
        raise
