"""The files of tests/sql, with the warehouse on S3 and on HDFS. SKEP_FULL_SWEEP runs them all."""

import os
import re
from pathlib import Path

import pytest
from sql import conftest as sql_files

FOLDER = Path(sql_files.__file__).parent
SAMPLE = ["acid/insert_only", "acid/load_data", "buckets/concatenate", "partitions/altering"]
SAMPLE += ["history/time_travel", "history/undrop"]
SAMPLE += ["iceberg/changes", "iceberg/conversion", "iceberg/upkeep"]
EVERY = sorted(str(path.relative_to(FOLDER).with_suffix("")) for path in FOLDER.rglob("*.test"))
CHOSEN = EVERY if os.environ.get("SKEP_FULL_SWEEP") else SAMPLE
EXPECT_LOCAL_URLS = {"definitions/showing", "tables/definitions"}
# Their statements or messages spell out the name of a file that Skep wrote.
EXPECT_HIVES_NAMES = {"buckets/distribute", "buckets/joins", "tables/load_data"}
UNIQUE_PART = re.compile(r"_[0-9a-f]{20}(_copy_\d+)?")


def hive_names(leaves):
    """What each file would have been called where a name may be used again."""
    names = {}
    for leaf in leaves:
        stem, extension = os.path.splitext(UNIQUE_PART.sub("", leaf))
        name, copy = stem + extension, 0
        while name in names:
            copy += 1
            name = f"{stem}_copy_{copy}{extension}"
        names[name] = leaf
    return names


class RemoteRunner(sql_files.Runner):
    def actual(self, url):
        """The URL of a file that the test knows by its usual name."""
        parent, _, name = url.rpartition("/")
        return f"{parent}/{hive_names(self.skep.store.leaves(parent) or []).get(name, name)}"

    def contents(self, name):
        """The bytes of a file, or of those in a tree, by what follows `name` in their paths."""
        store = self.skep.store
        if "://" not in name:
            root = self.skep.directory / name
            files = [path for path in [root, *root.rglob("*")] if path.is_file()]
            return {str(path)[len(str(root)) :]: path.read_bytes() for path in files}
        leaves = store.leaves(name)
        if leaves is None:
            return {"": store.read(self.actual(name))}
        files = hive_names(leaf for leaf in leaves if not leaf.endswith("/"))
        return {f"/{usual}": store.read(f"{name}/{leaf}") for usual, leaf in files.items()}

    def write(self, name, data):
        if "://" in name:
            self.skep.store.write(self.actual(name), data)
        else:
            super().write(name, data)

    def run_tree(self, record, name):
        if "://" not in name:
            return super().run_tree(record, name)
        leaves = self.skep.store.leaves(name)
        found = ["(missing)"] if leaves is None else hive_names(leaves)
        sql_files.require_equal(sorted(record.body), sorted(found))

    def run_copy(self, _, source, target):
        for rest, data in self.contents(source).items():
            self.write(target + rest, data)

    def run_remove(self, record, name):
        if "://" in name:
            self.skep.store.remove(self.actual(name))
        else:
            super().run_remove(record, name)


@pytest.mark.parametrize("name", CHOSEN)
@pytest.mark.parametrize("place", ["on_s3", pytest.param("on_hdfs", marks=pytest.mark.thorough)])
def test_sql_file(request, place, name):
    if name in EXPECT_LOCAL_URLS or (place == "on_s3" and name in EXPECT_HIVES_NAMES):
        pytest.skip("it expects paths that this store does not have")
    path = FOLDER / f"{name}.test"
    *_, variables = sql_files.variants_of(path).values()
    sql_files.run_file(request.getfixturevalue(place), path, variables, RemoteRunner)
