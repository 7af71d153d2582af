"""pyiceberg, in this process. It is installed on first use, and needs no JVM."""

from pathlib import Path

from python_packages import import_from

REQUIREMENTS = Path(__file__).resolve().with_name("iceberg-requirements.txt")


def pyiceberg(module):
    """One of its modules, such as "expressions"."""
    return import_from(REQUIREMENTS, f"pyiceberg.{module}", "--no-deps")


def hive_catalog(metastore_port):
    uri = f"thrift://127.0.0.1:{metastore_port}"
    return pyiceberg("catalog.hive").HiveCatalog("skep", uri=uri)


def static_table(metadata_file):
    """The table as that file describes it, read without a catalog."""
    return pyiceberg("table").StaticTable.from_metadata(str(metadata_file))
