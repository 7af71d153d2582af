"""Each setting of Hive 3.1, its metastore and ORC is obeyed, refused, or listed as harmless."""

import json
import re
import subprocess
from fnmatch import fnmatchcase
from pathlib import Path

import pytest
from real_hive import JVM_FLAGS, SOURCES, TOOLS, class_path

HERE = Path(__file__).parent
PAGE = HERE.parents[2] / "docs/settings.md"
HARMLESS = re.sub(r"#.*", "", (HERE / "harmless.txt").read_text()).split()

# Their defaults name a warehouse and a catalog, which are not the session's.
OTHER_PLACES = {
    "hive.metastore.warehouse.dir",
    "metastore.warehouse.dir",
    "javax.jdo.option.ConnectionURL",
}


def list_settings(release, classes):
    jars = class_path(SOURCES, release, "HiveShell").split(":", 2)[2]  # Without our site's file.
    flags = [f"-J{flag}" for flag in JVM_FLAGS]
    javac = [TOOLS / "bin/javac", *flags, "-proc:none", "-nowarn", "-cp", jars, "-d", classes]
    subprocess.run([*javac, HERE / "ListSettings.java"], check=True)
    java = [TOOLS / "bin/java", *JVM_FLAGS, "-cp", f"{classes}:{jars}", "ListSettings"]
    printed = subprocess.run(java, cwd=classes, check=True, capture_output=True, text=True).stdout
    return json.loads(printed.splitlines()[-1])


@pytest.fixture(scope="module")
def settings(tmp_path_factory):
    return list_settings("hive3", tmp_path_factory.mktemp("classes"))


@pytest.fixture(scope="module")
def names(settings):
    found = sorted({name for owner, name, _ in settings if owner == "hive"})
    assert len(found) > 1000
    return found


def complaints(skep, statements):
    return skep.run("-S", "--force", input=";\n".join(statements)).stderr


def obeyed_among(skep, names):
    stderr = complaints(skep, (f"SHOW CONF '{name}'" for name in names))
    return set(names) - set(re.findall(r"(\S+) is not a setting that Skep obeys", stderr))


def refused_among(skep, names):
    stderr = complaints(skep, (f"SET {name}=unheard-of" for name in names))
    return set(re.findall(r"Skep cannot obey (\S*\w)", stderr))


def test_each_is_obeyed_or_refused_or_harmless(skep, names):
    ignored = set(names) - obeyed_among(skep, names) - refused_among(skep, names)
    matches = {glob: {name for name in ignored if fnmatchcase(name, glob)} for glob in HARMLESS}
    unreviewed = sorted(ignored.difference(*matches.values()))
    assert not unreviewed, " ".join(unreviewed)
    assert [glob for glob, matched in matches.items() if not matched] == []


def test_the_manual_names_those_that_are_obeyed_or_refused(skep, names):
    manual = "".join((PAGE.parent / f"{page}.md").read_text() for page in ("settings", "orc"))
    globs = re.findall(r"`([\w.]+\.[\w.*]+)`", manual)
    spellings = [spelled for glob in globs for spelled in (glob, f"hive.{glob}")]
    known = obeyed_among(skep, names) | refused_among(skep, names)
    assert [name for name in known if not any(fnmatchcase(name, s) for s in spellings)] == []


@pytest.mark.parametrize("way", ["SET", "--hiveconf"])
def test_each_takes_its_default_in_silence(skep, settings, way):
    pairs = [
        f"{name}={default}"
        for _, name, default in settings
        if default is not None and name not in OTHER_PLACES
    ]
    script = "CREATE TABLE t (a INT) STORED AS ORC; INSERT INTO t VALUES (1); SELECT a / 2 FROM t;"
    if way == "SET":
        escaped = (" ".join(pair.split()).replace(";", "\\;") for pair in pairs)
        sets = "".join(f"SET {pair};\n" for pair in escaped)
        # Hadoop's defaults refer to each other and to variables of their own.
        first = "SET hive.variable.substitute=false;\n"
        sets = sets.replace("SET hive.variable.substitute=true;\n", "")
        result = skep.run("-S", input=f"{first}{sets}SET hive.variable.substitute=true;{script}")
    else:
        result = skep.run("-S", *(f"--hiveconf={pair}" for pair in pairs), input=script)
    assert (result.stderr, result.stdout) == ("", "0.5\n")


def check_no_name_is_taken_for_a_slip(skep, settings):
    stderr = complaints(skep, (f"SET {name}=" for _, name, _ in settings))
    assert re.findall(r"no setting called (\S+)", stderr) == []


def test_no_name_is_taken_for_a_slip(skep, settings):
    check_no_name_is_taken_for_a_slip(skep, settings)


@pytest.mark.thorough
def test_no_name_of_hive_4_is_taken_for_a_slip(skep, tmp_path_factory):
    classes = tmp_path_factory.mktemp("classes")
    check_no_name_is_taken_for_a_slip(skep, list_settings("hive4", classes))
