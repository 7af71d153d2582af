"""Iceberg's Java API, through py4j. It runs in spark_shell.py, under the Python of .env-peers."""

import uuid


class JavaTable:
    """The table in a directory. Each method that changes it commits."""

    def __init__(self, spark, location):
        self._gateway = spark.sparkContext._gateway
        self._java = self._gateway.jvm.java
        self._iceberg = self._gateway.jvm.org.apache.iceberg
        self._table = self._iceberg.hadoop.HadoopTables().load(location)

    def add_column(self, name, type_name, default=None, parent=None):
        """Rows that are already there take `default`."""
        kind = self._iceberg.types.Types.fromPrimitiveString(type_name)
        if default is not None:
            default = self._iceberg.expressions.Expressions.lit(default).to(kind)
        self._table.updateSchema().addColumn(parent, name, kind, None, default).commit()

    def change_default(self, name, default):
        """Changes only the default for new rows."""
        literal = self._iceberg.expressions.Expressions.lit(default)
        self._table.updateSchema().updateColumnDefault(name, literal).commit()

    def append(self, rows):
        """To an unpartitioned table."""
        factory = self._writers().build()
        writer = factory.newDataWriter(self._new_file(), self._table.spec(), None)
        self._write(writer, self._table.schema(), rows)
        self._table.newAppend().appendFile(writer.toDataFile()).commit()

    def delete_equal(self, columns, keys, partition=None, new_rows=()):
        """Writes an equality delete under the current spec. `new_rows` come in the same commit."""
        schema = self._table.schema().select(self._java.util.ArrayList(columns))
        ids = self._gateway.new_array(self._gateway.jvm.int, len(columns))
        for i, field in enumerate(schema.columns()):
            ids[i] = field.fieldId()
        factory = self._writers().equalityFieldIds(ids).equalityDeleteRowSchema(schema).build()
        spec = self._table.spec()
        partition = partition and self._record(spec.partitionType(), partition)
        writer = factory.newEqualityDeleteWriter(self._new_file(), spec, partition)
        self._write(writer, schema, keys)
        change = self._table.newRowDelta().addDeletes(writer.toDeleteFile())
        if new_rows:
            writer = factory.newDataWriter(self._new_file(), spec, partition)
            self._write(writer, self._table.schema(), new_rows)
            change.addRows(writer.toDataFile())
        change.commit()

    def _writers(self):
        return self._iceberg.data.GenericFileWriterFactory.Builder(self._table)

    def _new_file(self):
        extension = self._table.properties().getOrDefault("write.format.default", "parquet")
        path = f"{self._table.location()}/data/{uuid.uuid4()}.{extension}"
        return self._table.encryption().encrypt(self._table.io().newOutputFile(path))

    def _write(self, writer, schema, rows):
        for row in rows:
            writer.write(self._record(schema.asStruct(), row))
        writer.close()

    def _record(self, struct, values):
        parsers = {
            "DATE": self._java.time.LocalDate.parse,
            "TIME": self._java.time.LocalTime.parse,
            "UUID": self._java.util.UUID.fromString,
            "FIXED": bytes.fromhex,
        }
        record = self._iceberg.data.GenericRecord.create(struct)
        for field, value in zip(struct.fields(), values):
            parse = parsers.get(field.type().typeId().name())
            record.setField(field.name(), parse(value) if parse and value is not None else value)
        return record
