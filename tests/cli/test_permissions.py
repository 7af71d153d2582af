"""Skep stages its files and renames them. They must end as if they had been made in place."""

import errno
import os
import struct

import pytest

DEFAULT_ACL = "system.posix_acl_default"
# A statement that gives the partition k=1/j=1 new files, and the kind of table that it needs.
WRITES = {
    "insert": ("", "INSERT INTO t VALUES (1, 0, 0), (1, 1, 1), (1, 1, 2), (1, 2, 1)"),
    "overwrite": ("", "INSERT OVERWRITE TABLE t VALUES (1, 1, 1)"),
    "delta": ("TRANSACTIONAL", "INSERT INTO t VALUES (1, 1, 1), (1, 2, 1)"),
    "compaction": (
        "TRANSACTIONAL",
        """INSERT INTO t VALUES (1, 1, 1);
        ALTER TABLE t PARTITION (k=1, j=1) COMPACT 'major' AND WAIT""",
    ),
    "move": ("", "LOAD DATA INPATH 'tree/k=1/j=1/rows' INTO TABLE t PARTITION (k=1, j=1)"),
    "tree": ("", "dfs -cp tree/k=1 skep-warehouse/t;"),
}


def admit_reader(directory, user):
    """Gives it a default ACL, in the kernel's encoding, with which only `user` can read too."""
    owner, named_user, group, mask, others, nobody = 1, 2, 4, 16, 32, 0xFFFFFFFF
    entries = [(owner, 7, nobody), (named_user, 5, user), (group, 0, nobody)]
    entries += [(mask, 7, nobody), (others, 0, nobody)]
    acl = struct.pack("<I", 2) + b"".join(struct.pack("<HHI", *entry) for entry in entries)
    try:
        os.setxattr(directory, DEFAULT_ACL, acl)
    except OSError as error:
        if error.errno != errno.EOPNOTSUPP:
            raise
        pytest.skip("this file system has no ACLs")


def hand_down_another_group(directory):
    groups = {4321} if os.geteuid() == 0 else set(os.getgroups()) - {os.getegid()}
    if not groups:
        pytest.skip("this user is in only one group")
    os.chown(directory, -1, min(groups))
    directory.chmod(0o2770)


def permissions(path):
    acls = {name: os.getxattr(path, name) for name in os.listxattr(path) if "acl" in name}
    return path.stat().st_mode, path.stat().st_gid, acls


def permissions_if_made_in_place(path):
    model = path.with_name("model")
    (model.mkdir if path.is_dir() else model.touch)()
    found = permissions(model)
    (model.rmdir if path.is_dir() else model.unlink)()
    return found


@pytest.mark.parametrize("rule", ["acl", "group"])
@pytest.mark.parametrize("write", WRITES)
def test_new_files_have_the_permissions_of_their_own_directory(skep, write, rule):
    kind, statements = WRITES[write]
    skep.sql(f"""CREATE {kind} TABLE t (n INT) PARTITIONED BY (k INT, j INT);
        ALTER TABLE t ADD PARTITION (k=1, j=1) PARTITION (k=2, j=1)""")
    (skep.directory / "tree/k=1/j=1").mkdir(parents=True)
    skep.write("tree/k=1/j=1/rows", "1\n")
    table = skep.warehouse / "t"
    if rule == "acl":
        for user, directory in enumerate(["", "k=1", "k=1/j=1"], start=4000):
            admit_reader(table / directory, user)
    else:
        hand_down_another_group(table / "k=1/j=1")
    before = set(table.rglob("*"))
    skep.sql(statements)
    new = set(table.rglob("*")) - before
    assert any(path.is_file() and path.is_relative_to(table / "k=1/j=1") for path in new)
    for path in new:
        assert permissions(path) == permissions_if_made_in_place(path), path


def test_a_moved_file_is_copied_only_if_its_permissions_differ(skep):
    for name in ("alike", "open"):
        skep.write(name, "1\n")
    (skep.directory / "open").chmod(0o777)
    inode = (skep.directory / "alike").stat().st_ino
    skep.sql("""CREATE TABLE t (n INT);
        LOAD DATA INPATH 'alike' INTO TABLE t; LOAD DATA INPATH 'open' INTO TABLE t""")
    table = skep.warehouse / "t"
    assert (table / "alike").stat().st_ino == inode
    assert permissions(table / "open") == permissions_if_made_in_place(table / "open")


@pytest.mark.parametrize(
    ("mask", "directory", "file"),
    [("077", 0o700, 0o600), ("002", 0o775, 0o664), ("a=rwx,g-w,o=", 0o750, 0o640)],
)
def test_hadoops_umask_replaces_that_of_the_process(skep, mask, directory, file):
    skep.write("rows", "2\n")
    script = f"""SET fs.permissions.umask-mode={mask};
        CREATE TABLE t (n INT) PARTITIONED BY (k INT); INSERT INTO t VALUES (1, 1);
        LOAD DATA INPATH 'rows' INTO TABLE t PARTITION (k=1)"""
    result = skep.run("-e", script, umask=0o022)
    assert result.returncode == 0, result.stderr
    paths = [skep.warehouse / path for path in ("t", "t/k=1", "t/k=1/000000_0", "t/k=1/rows")]
    assert [path.stat().st_mode & 0o777 for path in paths] == [directory, directory, file, file]


def test_a_malformed_umask_writes_nothing(skep):
    result = skep.run("-e", "SET fs.permissions.umask-mode=099; CREATE TABLE t AS SELECT 1 AS n")
    assert "fs.permissions.umask-mode must be a umask" in result.stderr
    assert not (skep.warehouse / "t").exists()


def test_hadoops_umask_grants_nothing_that_a_default_acl_withholds(skep):
    skep.sql("CREATE TABLE t (n INT) PARTITIONED BY (k INT)")
    table = skep.warehouse / "t"
    admit_reader(table, 4000)
    skep.sql("SET fs.permissions.umask-mode=022; INSERT INTO t VALUES (1, 1)")
    assert [(table / path).stat().st_mode & 0o007 for path in ("k=1", "k=1/000000_0")] == [0, 0]


def test_sparks_name_for_the_umask_is_obeyed(skep):
    key = "spark.hadoop.fs.permissions.umask-mode"
    script = f"CREATE TABLE a (n INT); SET {key}=027; CREATE TABLE b (n INT)"
    result = skep.run("--hiveconf", f"{key}=077", "-e", script, umask=0o022)
    assert result.returncode == 0, result.stderr
    assert [(skep.warehouse / name).stat().st_mode & 0o777 for name in "ab"] == [0o700, 0o750]
