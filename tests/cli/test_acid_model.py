"""Random writes, aborts, compactions and cleaning, checked after each step against a dictionary.

$SKEP_SEED chooses the mix, and $SKEP_MODEL_STEPS its length.
"""

import os
import random

import pytest
from transactional import Gate, compact_and_check

SEED = os.environ.get("SKEP_SEED", "1")
STEPS = int(os.environ.get("SKEP_MODEL_STEPS", "40"))

PARTITIONED = "(id INT, v INT) PARTITIONED BY (k INT)"
FLAT = "(id INT, v INT, k INT)"
BUCKETS = "CLUSTERED BY (id) INTO 3 BUCKETS"
ACID = "TBLPROPERTIES ('transactional'='true')"
INSERT_ONLY = "TBLPROPERTIES ('transactional'='true', 'transactional_properties'='insert_only')"
# How the table is created, and what is then set on it once it has rows.
TABLES = {
    "flat": (f"{FLAT} STORED AS ORC {ACID}", None),
    "partitioned": (f"{PARTITIONED} STORED AS ORC {ACID}", None),
    "bucketed": (f"{PARTITIONED} {BUCKETS} STORED AS ORC {ACID}", None),
    "converted": (f"{PARTITIONED} STORED AS ORC", ACID),
    "converted_bucketed": (f"{FLAT} {BUCKETS} STORED AS ORC", ACID),
    "insert_only": (f"{PARTITIONED} {BUCKETS} {INSERT_ONLY}", None),
    "converted_insert_only": (f"{FLAT} STORED AS PARQUET", INSERT_ONLY),
}
KEYS = (0, 1, 2)


def select(rows):
    """A query that gives the rows."""
    structs = ", ".join(
        f"named_struct('id', {i}, 'v', {v}, 'k', {k})" for i, (v, k) in rows.items()
    )
    return f"SELECT inline(array({structs})) AS (id, v, k)"


class Model:
    """The table t. Statements gather in a script, since a process takes longer than a statement."""

    def __init__(self, skep, table, layout):
        definition, conversion = layout
        self.skep, self.gate = skep, Gate(skep)
        self.random = random.Random(f"{SEED} {table}")
        self.partitioned = PARTITIONED in definition
        self.full = "insert_only" not in table
        self.rows = {}  # id: (v, k)
        self.next_id = 0
        self.identities = {}  # The ROW__ID of each row that was seen, until the row is rewritten.
        self.script, self.history = [], []

        setup = [f"CREATE TABLE t {definition}"]
        for _ in range(2):
            rows = self.new_rows(KEYS)
            self.rows.update(rows)
            setup.append(f"INSERT INTO t {select(rows)}")
        if conversion:
            setup.append(f"ALTER TABLE t SET {conversion}")
        self.add(";".join(setup))

    def query(self):
        identity = "ROW__ID" if self.full else "id"
        return f"SELECT id, v, k, {identity} FROM t"

    def observation(self):
        """What is run after each statement."""
        return self.query()

    def observe(self, lines, rows, messages):
        self.compare(lines, rows, messages)

    def new_rows(self, keys=None):
        keys = keys or self.random.choices(KEYS, k=self.random.randint(1, 6))
        rows = {self.next_id + i: (self.random.randrange(100), k) for i, k in enumerate(keys)}
        self.next_id += len(rows)
        return rows

    def condition(self):
        """SQL, and the ids of the rows for which it holds."""
        n, key = self.random.randrange(100), self.random.choice(KEYS)
        text, holds = self.random.choice(
            [
                (f"id % 3 = {key}", lambda i, v, k: i % 3 == key),
                (f"v BETWEEN {n} AND {n + 30}", lambda i, v, k: n <= v <= n + 30),
                (f"k = {key} AND v > {n}", lambda i, v, k: k == key and v > n),
                (f"id = {n % self.next_id}", lambda i, v, k: i == n % self.next_id),
            ]
        )
        return text, [i for i, row in self.rows.items() if holds(i, *row)]

    def add(self, statement, rewritten=(), fails=False):
        """Adds a statement whose effect is already in `rows`."""
        self.script.append((statement, dict(self.rows), list(rewritten), fails))

    def flush(self):
        script, self.script = self.script, []
        text = "".join(f"{step[0]};\n{self.observation()}; SELECT '#';\n" for step in script)
        result = self.skep.run("-S", "--force", input=text)
        outputs = result.stdout.split("#\n")
        for (statement, rows, rewritten, _), output in zip(script, outputs):
            self.history.append(statement)
            for i in rewritten:
                self.identities.pop(i, None)
            self.observe(output.splitlines(), rows, result.stderr)
        errors = [line for line in result.stderr.splitlines() if line.startswith("Error")]
        assert len(outputs) == len(script) + 1, result.stderr
        assert len(errors) == sum(step[3] for step in script), result.stderr
        assert "Warning" not in result.stderr, result.stderr

    def compare(self, lines, rows, messages=""):
        found = [line.split("\t") for line in lines]
        values = sorted((int(i), (int(v), int(k))) for i, v, k, _ in found)
        assert values == sorted(rows.items()), messages
        distinct = {(k if self.partitioned else None, identity) for _, _, k, identity in found}
        assert len(distinct) == len(found), "two rows share a ROW__ID"
        for i, _, _, identity in found:
            assert self.identities.setdefault(int(i), identity) == identity, "a ROW__ID changed"

    def insert(self):
        rows = self.new_rows()
        self.rows.update(rows)
        self.add(f"INSERT INTO t {select(rows)}")

    def insert_twice(self):
        rows = self.new_rows()
        self.rows.update(rows)
        branches = (f"INSERT INTO t SELECT * WHERE id % 2 = {rest}" for rest in (0, 1))
        self.add(f"FROM ({select(rows)}) s {' '.join(branches)}")

    def overwrite(self):
        """Leaves out some rows. A partition that gets no row is not overwritten."""
        text, ids = self.condition()
        kept = {i: row for i, row in self.rows.items() if i not in ids}
        written = {k for _, k in kept.values()} if self.partitioned else KEYS
        self.rows = {i: row for i, row in self.rows.items() if i in kept or row[1] not in written}
        self.add(f"INSERT OVERWRITE TABLE t SELECT * FROM t WHERE NOT ({text})", kept)

    def truncate(self):
        key = self.random.choice(KEYS)
        self.rows = {i: row for i, row in self.rows.items() if self.partitioned and row[1] != key}
        self.add(f"TRUNCATE TABLE t {self.partition(key)}")

    def update(self):
        text, ids = self.condition()
        for i in ids:
            self.rows[i] = ((self.rows[i][0] + 37) % 100, self.rows[i][1])
        self.add(f"UPDATE t SET v = (v + 37) % 100 WHERE {text}", ids)

    def delete(self):
        text, ids = self.condition()
        for i in ids:
            del self.rows[i]
        self.add(f"DELETE FROM t WHERE {text}")

    def merge(self):
        source = self.new_rows()
        # These may name rows that were deleted, which are then inserted anew.
        for i in self.random.sample(range(self.next_id), 5):
            source[i] = (self.random.randrange(100), self.random.choice(KEYS))
        rewritten = []
        for i, (v, k) in source.items():
            if i in self.rows and v < 25:
                del self.rows[i]
            elif i not in self.rows or v < 80:
                self.rows[i] = (v, self.rows[i][1] if i in self.rows else k)
                rewritten.append(i)
        self.add(
            f"MERGE INTO t USING ({select(source)}) s ON t.id = s.id "
            "WHEN MATCHED AND s.v < 25 THEN DELETE "
            "WHEN MATCHED AND s.v < 80 THEN UPDATE SET v = s.v "
            "WHEN NOT MATCHED THEN INSERT VALUES (s.id, s.v, s.k)",
            rewritten,
        )

    def partition(self, key):
        return f"PARTITION (k={key})" if self.partitioned else ""

    def compact(self):
        kind = self.random.choice(["minor", "minor", "major"])
        wait = self.random.choice(["AND WAIT", ""])
        for key in self.random.sample(KEYS, 2 if self.partitioned else 1):
            self.add(f"ALTER TABLE t {self.partition(key)} COMPACT '{kind}' {wait}")

    def fail(self):
        """The second branch fails once the first has written its files."""
        self.add(
            f"FROM ({select(self.new_rows())}) s INSERT INTO t SELECT * "
            "INSERT INTO t SELECT * WHERE assert_true(id < 0) IS NULL",
            fails=True,
        )

    def meanwhile(self):
        """Steps that wait for no other statement."""
        steps = [self.insert, self.compact, self.compact]
        for step in self.random.choices(steps + [self.update, self.delete] * self.full, k=3):
            step()
        self.flush()

    def open_write(self):
        """An insert that stays open during later steps, then commits, is aborted or is killed."""
        self.flush()
        rows = self.new_rows()
        ending = self.random.choice(["commit", "abort", "kill"])
        self.history.append(f"-- opened: an insert of {rows}")
        writer = self.gate.hold(f"INSERT INTO t SELECT s.* FROM ({select(rows)}) s, gate")
        self.meanwhile()
        if ending == "abort":
            self.skep.sql(f"ABORT TRANSACTIONS {self.gate.transaction()}")
        elif ending == "kill":
            writer.kill()
        status, _, messages = self.gate.release()
        assert (status == 0) == (ending == "commit"), messages
        self.rows.update(rows if ending == "commit" else {})
        self.add(f"SET ending={ending}")

    def open_read(self):
        """A query that stays open during later steps, and gives the rows of its start."""
        self.flush()
        rows = dict(self.rows)
        self.history.append("-- opened: a query")
        # The gate comes first, so that the table's files are opened late.
        self.gate.hold("SELECT -1 AS id, n AS v, n AS k FROM gate UNION ALL SELECT * FROM t")
        self.meanwhile()
        status, lines, messages = self.gate.release()
        assert status == 0, messages
        rows[-1] = (0, 0)
        assert sorted(lines) == sorted(f"{i}\t{v}\t{k}" for i, (v, k) in rows.items())

    def clean(self):
        self.flush()
        self.history.append("-- skep compact")
        result = self.skep.run("compact")
        assert result.returncode == 0, result.stderr

    def weights(self):
        weights = {self.insert: 5, self.insert_twice: 2, self.overwrite: 1.5, self.truncate: 0.3}
        weights |= {self.compact: 5, self.clean: 1, self.fail: 1.5}
        weights |= {self.open_write: 1.5, self.open_read: 0.7}
        if self.full:
            weights |= {self.update: 4, self.delete: 3, self.merge: 4}
        return weights

    def run(self):
        weights = self.weights()
        for step in self.random.choices(list(weights), list(weights.values()), k=STEPS):
            step()
        self.finish()

    def finish(self):
        # With no delta after the last base, everything else must go.
        for key in KEYS if self.partitioned else KEYS[:1]:
            self.add(f"ALTER TABLE t {self.partition(key)} COMPACT 'major'")
        self.flush()
        self.compare(compact_and_check(self.skep, self.query()), self.rows)


@pytest.mark.parametrize("table", TABLES)
def test_a_table_follows_its_model(skep, table):
    model = Model(skep, table, TABLES[table])
    try:
        model.run()
    except AssertionError:
        print(f"SKEP_SEED={SEED} SKEP_MODEL_STEPS={STEPS}", *model.history, sep=";\n")
        raise
