"""The model of test_acid_model.py, which here also remembers every version of its table.

It reads past versions, rolls back and undrops, while other processes write and are killed.
"""

import time

import pytest
from test_acid_model import BUCKETS, FLAT, KEYS, PARTITIONED, SEED, STEPS, TABLES, Model, select
from transactional import PATIENCE

PLAIN = {
    "plain_flat": (FLAT, None),
    "plain_partitioned": (f"{PARTITIONED} STORED AS PARQUET", None),
    "plain_bucketed": (f"{PARTITIONED} {BUCKETS} STORED AS ORC", None),
}
TRANSACTIONAL = {name: TABLES[name] for name in ("flat", "bucketed", "converted", "insert_only")}


class HistoryModel(Model):
    def __init__(self, skep, table):
        self.plain = table in PLAIN
        self.versions = {}  # The rows of each, since the table became what it is.
        self.times = {}
        super().__init__(skep, table, (PLAIN | TRANSACTIONAL)[table])
        self.full = self.full and not self.plain
        self.flush()

    def query(self):
        return f"SELECT id, v, k, {'id' if self.plain or not self.full else 'ROW__ID'} FROM t"

    def observation(self):
        return f"{self.query()}; SHOW HISTORY t"

    def observe(self, lines, rows, messages):
        history = [line.split("\t") for line in lines if line.count("\t") > 3]
        self.compare(lines[: -len(history)], rows, messages)
        assert not [row for row in history if "another program" in row[3]]
        self.versions[int(history[-1][0])] = rows
        self.times = {int(version): moment for version, moment, *_ in history}

    def moment(self, version):
        """The version, or its time if no later one shares that."""
        time_of = self.times[version]
        is_last = max(self.times) > version and self.times[version + 1] != time_of
        return f"'{time_of}'" if is_last and self.random.random() < 0.4 else str(version)

    def past_query(self, version):
        moment = self.moment(version)
        kind = "SYSTEM_TIME" if moment.startswith("'") else "SYSTEM_VERSION"
        return f"SELECT id, v, k FROM t FOR {kind} AS OF {moment}"

    def lines_of(self, version):
        return sorted(f"{i}\t{v}\t{k}" for i, (v, k) in self.versions[version].items())

    def require_versions(self, versions):
        queries = [self.past_query(version) for version in versions]
        self.history += queries
        printed = self.skep.sql("".join(f"{query}; SELECT '#';" for query in queries))
        for version, part in zip(versions, "\n".join(printed).split("#")[:-1], strict=True):
            assert sorted(filter(None, part.split("\n"))) == self.lines_of(version), version

    def any_version(self):
        return self.random.choice(sorted(self.versions))

    def look_back(self):
        self.flush()
        self.require_versions([self.any_version() for _ in range(3)])

    def roll_back(self):
        self.flush()
        version = self.any_version()
        self.rows = dict(self.versions[version])
        self.add(f"ALTER TABLE t EXECUTE ROLLBACK({self.moment(version)})", list(self.identities))
        self.flush()

    def undrop(self):
        """Sometimes another table has taken its name and directory meanwhile."""
        self.add(
            self.random.choice(
                [
                    "DROP TABLE t; UNDROP TABLE t",
                    "DROP TABLE t; CREATE TABLE t AS SELECT 1 AS x; UNDROP TABLE t AS u;"
                    "DROP TABLE t PURGE; ALTER TABLE u RENAME TO t",
                ]
            )
        )

    def drop_partition(self):
        key = self.random.choice(KEYS)
        self.rows = {i: row for i, row in self.rows.items() if row[1] != key}
        self.add(f"ALTER TABLE t DROP PARTITION (k={key}); ALTER TABLE t ADD PARTITION (k={key})")

    def rename_partition(self):
        """Swaps two, by way of a third name."""
        one, other = self.random.sample(KEYS, 2)
        swapped = {one: other, other: one}
        self.rows = {i: (v, swapped.get(k, k)) for i, (v, k) in self.rows.items()}
        renames = [(one, 9), (other, one), (9, other)]
        self.add(
            ";".join(
                f"ALTER TABLE t PARTITION (k={old}) RENAME TO PARTITION (k={new})"
                for old, new in renames
            )
        )

    def change_column(self):
        comment = f"COMMENT '{self.random.random()}'"
        self.add(f"ALTER TABLE t CHANGE v v INT {comment} {'CASCADE' * self.partitioned}")

    def compact(self):
        if not self.plain:
            return super().compact()
        return self.add(f"ALTER TABLE t {self.partition(self.random.choice(KEYS))} CONCATENATE")

    def meanwhile(self):
        if not self.plain:
            return super().meanwhile()
        self.insert()
        return self.look_back()

    def open_past_read(self):
        """A query of an old version stays open, while its files are compacted and cleaned away."""
        self.flush()
        version = self.any_version()
        query = self.past_query(version)
        self.history.append(f"-- opened: {query}")
        self.gate.hold(f"SELECT -1 AS id, n AS v, n AS k FROM gate UNION ALL {query}")
        self.meanwhile()
        self.clean()
        status, lines, messages = self.gate.release()
        assert status == 0, messages
        assert sorted(lines) == sorted([*self.lines_of(version), "-1\t0\t0"])

    def race(self):
        """Processes insert, roll back, and drop and undrop at once, and some are killed.

        The history says which took effect, and in what order. Each version must then be what the
        model makes of that.
        """
        self.flush()
        effects = {}
        for _ in range(3):
            rows = self.new_rows()
            effects[f"INSERT INTO t {select(rows)}"] = lambda old, rows=rows: old | rows
        version = self.any_version()
        effects[f"ALTER TABLE t EXECUTE ROLLBACK({version})"] = lambda _: self.versions[version]
        scripts = [*effects, "DROP TABLE t; UNDROP TABLE t", self.past_query(version)]
        self.history.append(f"-- at once: {scripts}")
        results = dict(zip(scripts, self.run_and_kill(scripts)))
        self.skep.run("-S", "-e", "UNDROP TABLE t")  # If it was killed between the two.
        status, lines = results[scripts[-1]]
        assert status != 0 or sorted(lines) == self.lines_of(version)

        history = [line.split("\t") for line in self.skep.sql("SHOW HISTORY t")]
        known = max(self.times)
        self.times = {int(row[0]): row[1] for row in history}
        made = {int(row[0]): row[3] for row in history if int(row[0]) > known}
        for statement in effects:
            count = list(made.values()).count(statement)
            status = results[statement][0]
            assert count in ((1,) if status == 0 else (0,) if status > 0 else (0, 1)), statement
        for number, statement in made.items():
            self.rows = dict(effects.get(statement, lambda old: old)(self.rows))
            if statement != "DROP TABLE t":
                self.versions[number] = dict(self.rows)
        self.require_versions([number for number in made if number in self.versions])
        self.add("SET raced=true", list(self.identities))

    def run_and_kill(self, scripts):
        """The status and the lines of each. One may fail only for meeting the table dropped."""
        processes = [self.skep.start("-S", "-e", script) for script in scripts]
        for process in self.random.sample(processes, 2):
            time.sleep(self.random.uniform(0, 0.15))
            process.kill()
        for process in processes:
            stdout, stderr = process.communicate(timeout=PATIENCE)
            assert process.returncode != 1 or "not found" in stderr or "no table" in stderr, stderr
            yield process.returncode, stdout.splitlines()

    def weights(self):
        weights = super().weights()
        weights |= {self.look_back: 4, self.roll_back: 3, self.undrop: 1.5, self.race: 2.5}
        weights |= {self.change_column: 0.5, self.open_past_read: 1}
        if self.partitioned:
            weights |= {self.drop_partition: 1, self.rename_partition: 1}
        if self.plain:
            # A reader of a plain table keeps its writers waiting.
            del weights[self.open_read], weights[self.open_past_read]
        return weights

    def finish(self):
        self.flush()
        self.require_versions(sorted(self.versions))
        if not self.plain:
            super().finish()


@pytest.mark.parametrize("table", PLAIN | TRANSACTIONAL)
def test_every_version_follows_the_model(skep, table):
    model = HistoryModel(skep, table)
    try:
        model.run()
    except AssertionError:
        print(f"SKEP_SEED={SEED} SKEP_MODEL_STEPS={STEPS}", *model.history, sep=";\n")
        raise
