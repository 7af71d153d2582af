"""The engines that take turns on an Iceberg table. Each has a method for each thing that it can do.

Arguments are those of iceberg_model.py. `select` gives rows as lists of (name, value), in any
order, and with each value as the engine's client gives it.
"""

import contextlib
import json
import warnings
from decimal import Decimal

import pyarrow as pa
from iceberg_client import hive_catalog, pyiceberg
from iceberg_model import ARRAY, LARGE_DECIMAL, MAP, SMALL_DECIMAL, STRUCT, VALUES, Junction

DATABASE, TABLE = "turns", "t"
NAME = f"{DATABASE}.{TABLE}"


class SqlEngine:
    """What the three dialects share. `run` takes a statement, and gives its rows."""

    table = NAME
    type_names = {}

    def __init__(self, run, history):
        self._run, self._history = run, history

    def sql(self, statement):
        self._history.append(f"  {statement}")
        return self._run(statement)

    def gets_wrong(self, comparison):
        return False

    def alter(self, change):
        self.sql(f"ALTER TABLE {self.table} {change}")

    def type(self, kind):
        return self.type_names.get(kind, kind)

    def definitions(self, columns):
        return ", ".join(f"{column.name} {self.type(column.type)}" for column in columns)

    def literal(self, value, kind):
        if value is None:
            text = "NULL"
        elif kind == ARRAY:
            text = self.array([self.literal(item, "int") for item in value])
        elif kind == STRUCT:
            text = self.struct(self.literal(value["x"], "int"), self.literal(value["y"], "string"))
        elif kind == MAP:
            text = self.map({f"'{k}'": self.literal(v, "bigint") for k, v in value.items()})
        else:
            text = f"'{value}'"
        return f"CAST({text} AS {self.type(kind)})"

    def array(self, items):
        return f"array({', '.join(items)})"

    def struct(self, x, y):
        return f"named_struct('x', {x}, 'y', {y})"

    def map(self, entries):
        return f"map({', '.join(f'{key}, {value}' for key, value in entries.items())})"

    def query_of(self, rows):
        return " UNION ALL ".join(
            "SELECT " + ", ".join(f"{self.literal(v, c.type)} AS {c.name}" for c, v in row.items())
            for row in rows
        )

    def condition(self, condition):
        if isinstance(condition, Junction):
            return f" {condition.operator} ".join(map(self.condition, condition.parts))
        values = ", ".join(self.literal(v, condition.column.type) for v in condition.values)
        operand = f"({values})" if condition.operator == "IN" else values
        return f"{condition.column.name} {condition.operator} {operand}"

    def source(self, condition):
        return self.table + (f" WHERE {self.condition(condition)}" if condition else "")

    def field(self, field):
        if field.transform == "identity":
            return field.column.name
        return f"{field.transform}({f'{field.width}, ' if field.width else ''}{field.column.name})"

    def fields(self, spec):
        return ", ".join(map(self.field, spec))

    def snapshots(self):
        return {int(row[0]) for row in self.sql(f"SELECT snapshot_id FROM {self.table}.snapshots")}

    def append(self, rows):
        self.sql(f"INSERT INTO {self.table} {self.query_of(rows)}")

    def delete(self, condition):
        self.sql(f"DELETE FROM {self.source(condition)}")

    def update(self, values, condition):
        changes = ", ".join(f"{c.name} = {self.literal(v, c.type)}" for c, v in values.items())
        self.sql(f"UPDATE {self.table} SET {changes} WHERE {self.condition(condition)}")

    def merge(self, rows, column):
        """A match is deleted if 3 divides its id, and otherwise takes the source's `column`."""
        self.sql(
            f"MERGE INTO {self.table} t USING ({self.query_of(rows)}) s ON t.id = s.id "
            "WHEN MATCHED AND s.id % 3 = 0 THEN DELETE "
            f"WHEN MATCHED THEN UPDATE SET {column.name} = s.{column.name} "
            f"WHEN NOT MATCHED THEN {self.insert_clause([c.name for c in rows[0]])}"
        )

    def insert_clause(self, names):
        return f"INSERT VALUES ({', '.join(f's.{name}' for name in names)})"

    def add_column(self, column):
        self.alter(f"ADD COLUMN {self.definitions([column])}")

    def rename_column(self, column, name):
        self.alter(f"RENAME COLUMN {column.name} TO {name}")

    def drop_column(self, column):
        self.alter(f"DROP COLUMN {column.name}")


class SkepEngine(SqlEngine):
    name = "skep"
    overwritable = ("identity", "truncate", "day", "month")

    def __init__(self, skep, history):
        super().__init__(self._run_in_skep, history)
        self._skep = skep

    def _run_in_skep(self, statement):
        return [line.split("\t") for line in self._skep.sql(statement)]

    def create(self, columns, spec):
        layout = f"PARTITIONED BY SPEC ({self.fields(spec)})" if spec else ""
        self.sql(f"CREATE TABLE {NAME} ({self.definitions(columns)}) {layout} STORED BY ICEBERG")

    def select(self, condition=None):
        source = self.source(condition)
        query = f"SET hive.resultset.use.unique.column.names=false; SELECT * FROM {source}"
        text = "\n".join(self._skep.sql(query, "--outputformat", "json"))
        return [list(row.items()) for row in json.loads(text, parse_float=Decimal)["resultset"]]

    def overwrite(self, rows):
        self.sql(f"INSERT OVERWRITE TABLE {NAME} {self.query_of(rows)}")

    def try_overwrite(self, rows):
        """The finished process, whether or not it succeeded."""
        return self._skep.run("-S", input=f"INSERT OVERWRITE TABLE {NAME} {self.query_of(rows)}")

    def add_column(self, column):
        self.alter(f"ADD COLUMNS ({self.definitions([column])})")

    def rename_column(self, column, name):
        self.alter(f"CHANGE COLUMN {column.name} {name} {column.type}")

    def widen_column(self, column, kind):
        self.alter(f"CHANGE COLUMN {column.name} {column.name} {kind}")

    def change_spec(self, old, new):
        # Hive's grammar has no empty list, and `void` is its way to say that nothing partitions.
        self.alter(f"SET PARTITION SPEC ({self.fields(new) or 'void(id)'})")

    def compact(self):
        self.alter("COMPACT 'major' AND WAIT")

    def optimize(self):
        self.sql(f"OPTIMIZE TABLE {NAME} REWRITE DATA")

    def expire(self, count):
        self.alter(f"EXECUTE EXPIRE_SNAPSHOTS RETAIN LAST {count}")

    def roll_back(self, snapshot):
        self.alter(f"EXECUTE ROLLBACK({snapshot})")


class SparkEngine(SqlEngine):
    name = "spark"
    table = f"ice.{NAME}"
    type_names = {"timestamp": "timestamp_ntz"}
    overwritable = ("identity", "truncate", "day", "month")

    def condition(self, condition):
        text = super().condition(condition)
        if condition.operator in ("<>", "<", "<="):
            # Otherwise its DELETE drops whole files in which the column is NULL.
            return f"({text} AND {condition.column.name} IS NOT NULL)"
        return text

    def call(self, procedure, arguments=""):
        self.sql(f"CALL ice.system.{procedure}(table => '{NAME}', {arguments})")

    def create(self, columns, spec):
        layout = f"PARTITIONED BY ({self.fields(spec)})" if spec else ""
        # Its updates stay copy-on-write, so that it takes both ways.
        modes = "'write.delete.mode'='merge-on-read', 'write.merge.mode'='merge-on-read'"
        self.sql(
            f"CREATE TABLE {self.table} ({self.definitions(columns)}) USING iceberg {layout} "
            f"TBLPROPERTIES ({modes})"
        )

    def select(self, condition=None):
        options = "'ignoreNullFields', 'false', 'timestampNTZFormat', 'yyyy-MM-dd HH:mm:ss.SSSSSS'"
        rows = self._run(f"SELECT to_json(struct(*), map({options})) FROM {self.source(condition)}")
        return [list(json.loads(text, parse_float=Decimal).items()) for (text,) in rows]

    def overwrite(self, rows):
        self.sql("SET spark.sql.sources.partitionOverwriteMode=dynamic")
        self.sql(f"INSERT OVERWRITE {self.table} {self.query_of(rows)}")

    def insert_clause(self, names):
        return "INSERT *"

    def widen_column(self, column, kind):
        self.alter(f"ALTER COLUMN {column.name} TYPE {kind}")

    def change_spec(self, old, new):
        for field in old:
            self.alter(f"DROP PARTITION FIELD {self.field(field)}")
        for field in new:
            self.alter(f"ADD PARTITION FIELD {self.field(field)}")

    def compact(self):
        self.call("rewrite_data_files", "options => map('rewrite-all', 'true')")

    def optimize(self):
        self.call("rewrite_manifests", "use_caching => false")

    def expire(self, count):
        self.call("expire_snapshots", f"older_than => now(), retain_last => {count}")

    def roll_back(self, snapshot):
        self.call("rollback_to_snapshot", f"snapshot_id => {snapshot}")


class TrinoEngine(SqlEngine):
    name = "trino"
    table = f"iceberg.{NAME}"
    type_names = {
        "float": "real",
        "string": "varchar",
        "timestamp": "timestamp(6)",
        ARRAY: "array(int)",
        STRUCT: "row(x int, y varchar)",
        MAP: "map(varchar, bigint)",
    }

    def gets_wrong(self, comparison):
        """It takes the statistics of an older file's floats for corrupt doubles."""
        return comparison.column.widened_from == "float"

    def array(self, items):
        return f"ARRAY[{', '.join(items)}]"

    def struct(self, x, y):
        return f"ROW({x}, {y})"

    def map(self, entries):
        return f"map({self.array(entries)}, {self.array(entries.values())})"

    def field(self, field):
        if field.width:
            return f"'{field.transform}({field.column.name}, {field.width})'"
        return f"'{super().field(field)}'"

    def create(self, columns, spec):
        layout = f"WITH (partitioning = ARRAY[{self.fields(spec)}])"
        self.sql(f"CREATE TABLE {self.table} ({self.definitions(columns)}) {layout}")

    def select(self, condition=None):
        names = [row[0] for row in self._run(f"DESCRIBE {self.table}")]
        rows = self._run(f"SELECT * FROM {self.source(condition)}")
        return [list(zip(names, row)) for row in rows]

    def snapshots(self):
        rows = self.sql(f'SELECT snapshot_id FROM iceberg.{DATABASE}."{TABLE}$snapshots"')
        return {row[0] for row in rows}

    def widen_column(self, column, kind):
        self.alter(f"ALTER COLUMN {column.name} SET DATA TYPE {kind}")

    def change_spec(self, old, new):
        self.alter(f"SET PROPERTIES partitioning = ARRAY[{self.fields(new)}]")

    def compact(self):
        self.alter("EXECUTE optimize")

    def expire_all(self):
        """All but the current snapshot."""
        self.alter("EXECUTE expire_snapshots(retention_threshold => '0s')")

    def roll_back(self, snapshot):
        self.sql(f"CALL iceberg.system.rollback_to_snapshot('{DATABASE}', '{TABLE}', {snapshot})")


class PyIcebergEngine:
    """It also tells the test what the table's metadata says."""

    name = "pyiceberg"
    overwritable = ("identity",)
    ARROW_TYPES = {
        "int": pa.int32(),
        "bigint": pa.int64(),
        "float": pa.float32(),
        "double": pa.float64(),
        SMALL_DECIMAL: pa.decimal128(9, 2),
        LARGE_DECIMAL: pa.decimal128(22, 2),
        "string": pa.string(),
        "date": pa.date32(),
        "timestamp": pa.timestamp("us"),
        "boolean": pa.bool_(),
        ARRAY: pa.list_(pa.int32()),
        STRUCT: pa.struct([("x", pa.int32()), ("y", pa.string())]),
        MAP: pa.map_(pa.string(), pa.int64()),
    }
    PREDICATES = {
        "=": "EqualTo",
        "<>": "NotEqualTo",
        "<": "LessThan",
        "<=": "LessThanOrEqual",
        ">": "GreaterThan",
        ">=": "GreaterThanOrEqual",
    }

    def __init__(self, metastore_port):
        self._catalog = hive_catalog(metastore_port)

    def load(self):
        return self._catalog.load_table(NAME)

    def ancestors(self):
        """The ids of the current snapshot and of those before it, newest first."""
        table = self.load()
        found = pyiceberg("table.snapshots").ancestors_of(table.current_snapshot(), table.metadata)
        return [snapshot.snapshot_id for snapshot in found]

    def older_files(self):
        """Which of "DATA" and "DELETES" have live files under a spec other than the current one."""
        table = self.load()
        return {
            manifest.content.name
            for manifest in table.current_snapshot().manifests(table.io)
            if manifest.partition_spec_id != table.spec().spec_id
            and manifest.fetch_manifest_entry(table.io)
        }

    def schema(self, columns):
        return pa.schema([(column.name, self.ARROW_TYPES[column.type]) for column in columns])

    def type(self, kind):
        schema = pa.schema([("c", self.ARROW_TYPES[kind])])
        return self._catalog._convert_schema_if_needed(schema).fields[0].field_type

    def arrow(self, rows):
        named = [{column.name: value for column, value in row.items()} for row in rows]
        return pa.Table.from_pylist(named, self.schema(rows[0]))

    def gets_wrong(self, comparison):
        column, values = comparison.column, comparison.values
        # It casts values to the type in each file, and fails or matches NULL if that is too narrow.
        if column.widened_from and not set(values) <= set(VALUES[column.widened_from]):
            return True
        # pyarrow's IN skips a file that holds only zeros, whose lower bound is -0.0.
        return column.type in ("float", "double") and comparison.operator == "IN" and 0 in values

    def alternatives(self, condition):
        """Under OR, `<` on a NULL partition value raises TypeError, so each side goes alone."""
        parts = condition.parts if condition.operator == "OR" else [condition]
        return [self.condition(part) for part in parts]

    def condition(self, condition):
        e = pyiceberg("expressions")
        if isinstance(condition, Junction):
            assert condition.operator == "AND"
            return e.And(*map(self.condition, condition.parts))
        name, values = condition.column.name, condition.values
        if not values:
            return e.IsNull(name) if condition.operator == "IS NULL" else e.NotNull(name)
        if condition.operator == "IN":
            return e.In(name, values)
        # Iceberg's expressions have two values, so that NULL differs from everything.
        predicate = getattr(e, self.PREDICATES[condition.operator])(name, values[0])
        return e.And(e.NotNull(name), predicate) if condition.operator == "<>" else predicate

    def create(self, columns, spec):
        self._catalog.create_table(NAME, self.schema(columns))
        self.change_spec([], spec)

    def select(self, condition=None):
        table, rows = self.load(), []
        for part in self.alternatives(condition) if condition else ["true"]:
            seen = {row["id"] for row in rows}
            rows += [r for r in table.scan(part).to_arrow().to_pylist() if r["id"] not in seen]
        return [list(row.items()) for row in rows]

    def snapshots(self):
        return {snapshot.snapshot_id for snapshot in self.load().snapshots()}

    def append(self, rows):
        self.load().append(self.arrow(rows))

    def overwrite(self, rows):
        table = self.load()
        write = table.overwrite if table.spec().is_unpartitioned() else None
        with _expected_warnings():
            (write or table.dynamic_partition_overwrite)(self.arrow(rows))

    def delete(self, condition):
        with _expected_warnings():
            for part in self.alternatives(condition):
                self.load().delete(part)

    def add_column(self, column):
        self.load().update_schema().add_column(column.name, self.type(column.type)).commit()

    def rename_column(self, column, name):
        self.load().update_schema().rename_column(column.name, name).commit()

    def drop_column(self, column):
        self.load().update_schema().delete_column(column.name).commit()

    def widen_column(self, column, kind):
        self.load().update_schema().update_column(column.name, self.type(kind)).commit()

    def change_spec(self, old, new):
        with self.load().update_spec() as change:
            for field in self.load().spec().fields:
                change.remove_field(field.name)
        with self.load().update_spec() as change:
            for field in new:
                transform = field.transform + (f"[{field.width}]" if field.width else "")
                change.add_field(field.column.name, transform)

    def compact(self):
        """It has no compaction of its own, so it writes back what it reads."""
        table = self.load()
        with _expected_warnings():
            table.overwrite(table.scan().to_arrow())

    def expire(self, count):
        doomed = self.snapshots() - set(self.ancestors()[:count])
        self.load().maintenance.expire_snapshots().by_ids(list(doomed)).commit()

    def roll_back(self, snapshot):
        self.load().manage_snapshots().rollback_to_snapshot(snapshot).commit()


@contextlib.contextmanager
def _expected_warnings():
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Merge on read is not yet supported")
        warnings.filterwarnings("ignore", "Delete operation did not match any records")
        yield
