"""What `make package` has left in dist/, used outside the checkout and without its environment."""

import os
import re
import shutil
import subprocess
import sysconfig
import tarfile
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
WALKTHROUGH = """
    CREATE TABLE zip (state STRING, n INT, at TIMESTAMP)
      ROW FORMAT DELIMITED FIELDS TERMINATED BY ',';
    LOAD DATA LOCAL INPATH 'data.csv' INTO TABLE zip;
    CREATE TABLE zip_part (n INT) PARTITIONED BY (state STRING) STORED AS PARQUET;
    INSERT INTO zip_part PARTITION (state) SELECT n, state FROM zip;
    SELECT avg(n) FROM zip_part WHERE state = 'AL';
    CREATE TRANSACTIONAL TABLE try_it (n INT, at TIMESTAMP) PARTITIONED BY (state STRING);
    INSERT INTO try_it SELECT n, at, state FROM zip;
    UPDATE try_it SET n = n * 10 WHERE state = 'AL';
    DELETE FROM try_it WHERE n = 10;
    ALTER TABLE try_it PARTITION (state = 'AL') COMPACT 'minor' AND WAIT;
    ALTER TABLE try_it PARTITION (state = 'AL') COMPACT 'major' AND WAIT;
    SELECT concat(sum(n), ' ', from_utc_timestamp(max(at), 'Asia/Tokyo')) FROM try_it
"""
ANSWERS = "1.5\n24 2024-05-06 16:08:09\n"
FROM_PYTHON = """
import sys, skep
with skep.connect() as connection:
    for statement in sys.argv[1].split(";"):
        for (value,) in connection.sql(statement):
            print(value)
"""
PROGRAM = """
#include <iostream>
#include <skep/skep.h>

int main() {
  const auto session = skep::Warehouse::Open("warehouse")->Connect();
  session->Execute("CREATE TABLE t STORED AS ORC AS SELECT 6 * 7 AS n");
  const auto result = session->Execute("SELECT n FROM t");
  std::cout << result->Next()->columns[0].Get<int>(0) << '\\n';
}
"""
PROJECT = """
cmake_minimum_required(VERSION 3.20)
project(Example CXX)
find_package(Skep 0.1 REQUIRED)
add_executable(example example.cc)
target_link_libraries(example Skep::skep)
"""


@pytest.fixture
def run(tmp_path):
    """Fails if the command loads a library of the checkout."""
    (tmp_path / "data.csv").write_text("AL,1,\nAL,2,\nVT,4,2024-05-06 07:08:09\n")

    def run_command(*command):
        log = tmp_path / "loaded"
        environment = {"HOME": str(tmp_path), "LD_DEBUG": "files", "LD_DEBUG_OUTPUT": str(log)}
        printed = subprocess.check_output(command, cwd=tmp_path, env=environment, text=True)
        logs = "".join(path.read_text() for path in tmp_path.glob("loaded.*"))
        started = re.findall(r"calling init: (.*)", logs)
        assert started and not [path for path in started if Path(path).is_relative_to(ROOT)]
        return printed

    return run_command


def install(folder, *requirements):
    """With the machine's own Python, which the wheel was not built with."""
    path = [one for one in os.get_exec_path() if not Path(one).resolve().is_relative_to(ROOT)]
    python = shutil.which("python3", path=os.pathsep.join(path))
    subprocess.run([python, "-m", "venv", folder], check=True)
    subprocess.run([folder / "bin/pip", "install", "--quiet", *requirements], check=True)
    return folder / "bin"


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    (path,) = ROOT.glob("dist/*.whl")
    return install(tmp_path_factory.mktemp("venv"), path, "pyarrow", "duckdb")


@pytest.fixture(scope="module")
def tarball(tmp_path_factory):
    folder = tmp_path_factory.mktemp("unpacked here")
    (path,) = ROOT.glob("dist/*.tar.gz")
    with tarfile.open(path) as archive:
        archive.extractall(folder, filter="data")
    return next(folder.iterdir())


def test_the_wheel_has_the_command(run, wheel):
    assert run(wheel / "skep", "-S", "-e", WALKTHROUGH) == ANSWERS


@pytest.mark.parametrize("imports", ["skep", "skep, pyarrow, duckdb", "duckdb, pyarrow, skep"])
def test_the_wheel_runs_beside_other_engines(run, wheel, imports):
    afterwards = """
import duckdb, pyarrow.parquet
result = skep.connect().sql("SELECT n FROM zip_part")
print(duckdb.sql("SELECT sum(n) FROM result").fetchall()[0][0])
print(pyarrow.parquet.read_table("warehouse/zip_part").num_rows)
"""
    script = f"import {imports}{FROM_PYTHON}{afterwards}"
    assert run(wheel / "python", "-c", script, WALKTHROUGH) == ANSWERS + "7\n3\n"


def test_the_tarball_has_the_program_and_the_licences(run, tarball):
    assert run(tarball / "bin/skep", "-S", "-e", WALKTHROUGH) == ANSWERS
    for name in ("libduckdb", "orc", "openssl"):
        assert any((tarball / "share/licenses" / name).iterdir())


def test_a_program_builds_against_the_tarball(run, tarball, tmp_path):
    (tmp_path / "example.cc").write_text(PROGRAM)
    (tmp_path / "CMakeLists.txt").write_text(PROJECT)
    tools = Path(sysconfig.get_path("scripts"))
    cmake = {"cwd": tmp_path, "check": True}
    cmake["env"] = {**os.environ, "PATH": f"{os.environ['PATH']}:{tools}"}
    subprocess.run([tools / "cmake", "-GNinja", "-Bb", f"-DCMAKE_PREFIX_PATH={tarball}"], **cmake)
    subprocess.run([tools / "cmake", "--build", "b"], **cmake)
    assert run(tmp_path / "b/example") == "42\n"


@pytest.mark.thorough
def test_pip_installs_from_git(run, tmp_path):
    """Builds the last commit from nothing."""
    programs = install(tmp_path / "venv", f"git+{ROOT.as_uri()}")
    assert run(programs / "python", "-c", FROM_PYTHON, WALKTHROUGH) == ANSWERS
    assert run(programs / "skep", "-S", "-e", "SELECT count(*) FROM try_it") == "2\n"
