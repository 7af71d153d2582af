"""Warnings about settings, and the settings that the command line itself obeys."""

import pytest

MODE = "hive.exec.dynamic.partition.mode"
SLIPS = {
    "hive.exec.dynamic.partiton.mode": MODE,
    "hive.exec.dynamic.partitions.mode": MODE,
    "hvie.exec.dynamic.partition.mode": MODE,
    "HIVE.EXEC.DYNAMIC.PARTITION.MODE": MODE,
    "hive.dynamic.partition.mode": MODE,
    "hive.exec.partition.dynamic.mode": MODE,
    "spark.hadoop.hive.exec.dynamic.partition.mod": MODE,
    "hive.exec.max.dynamic.partition.per.node": "hive.exec.max.dynamic.partitions.pernode",
    "hive.cli.print.headers": "hive.cli.print.header",
    "hive.metastore.uri": "hive.metastore.uris",
    "parquet.compress": "parquet.compression",
    "orc.compression": "orc.compress",
    "mapreduce.reduce.tasks": "mapred.reduce.tasks",
}
# Users' variables, and settings of Hive 1 and 2, Hadoop, Tez, Parquet and Spark.
NO_SLIPS = """
    compress day run.date src.compress step.threads step.memory.limit etl.cli.print.header
    orc_compress hive_exec_dynamic_partition my.exec.dynamic.partition.mode
    hive.enforce.bucketing hive.enforce.sorting hive.mapred.supports.subdirectories
    hive.strict.checks.large.query hive.support.sql11.reserved.keywords hive.exec.orc.zerocopy
    mapred.map.tasks mapred.output.compress mapred.output.compression.type mapred.job.name
    mapred.map.output.compression.codec mapreduce.output.fileoutputformat.compress
    mapreduce.job.reduce.class mapreduce.job.maps tez.grouping.max-size parquet.page.size
    parquet.enable.dictionary spark.sql.parquet.compression.codec
""".split()  # noqa: SIM905


@pytest.mark.parametrize("way", ["SET", "--hiveconf"])
def test_a_slip_in_a_name_gets_a_warning_and_the_script_goes_on(skep, way):
    flags = [f"--hiveconf={slip}=x" for slip in SLIPS if way == "--hiveconf"]
    sets = "".join(f"SET {slip}=x;" for slip in SLIPS if way == "SET")
    result = skep.run("-S", *flags, "-e", sets + "SELECT '${hiveconf:orc.compression}'")
    assert (result.returncode, result.stdout) == (0, "x\n")
    assert sorted(result.stderr.splitlines()) == sorted(
        f"Warning: There is no setting called {slip.removeprefix('spark.hadoop.')}, so it changes "
        f"nothing. Did you mean '{meant}'?"
        for slip, meant in SLIPS.items()
    )


def test_other_names_get_none(skep):
    values = dict.fromkeys(NO_SLIPS, "x") | {"mapred.output.compression.type": "BLOCK"}
    sets = "".join(f"SET {name}={value};" for name, value in values.items())
    result = skep.run("-S", "-e", sets + "SET hivevar:orc.compression=x")
    assert (result.returncode, result.stderr) == (0, "")


def test_a_flag_takes_blanks_and_hadoops_numbers(skep):
    flags = ["hive.cli.print.header= TRUE ", "hive.exec.max.dynamic.partitions=0x2"]
    script = """SELECT 1 AS a; CREATE TABLE t (n INT) PARTITIONED BY (k INT);
                INSERT INTO t VALUES (1, 1), (2, 2), (3, 3)"""
    result = skep.run("-S", *(f"--hiveconf={flag}" for flag in flags), "-e", script)
    assert result.stdout == "a\n1\n"
    assert "more than 2 dynamic partitions" in result.stderr


def test_reset_restores_only_the_setting_that_it_names(skep):
    script = """SET mapreduce.job.reduces=5; RESET other; SET mapred.reduce.tasks;
                RESET mapreduce.job.reduces; SET mapred.reduce.tasks"""
    shown = skep.sql(script, "--hiveconf", "mapred.reduce.tasks=2")
    assert shown == ["mapred.reduce.tasks=5", "mapred.reduce.tasks=2"]


def test_line_breaks_in_values_can_be_escaped(skep):
    script = r"SET hive.cli.print.escape.crlf=true; SELECT 'a\r\nb', 'c\\d'"
    assert skep.sql(script) == ["a\\r\\nb\tc\\d"]


@pytest.mark.parametrize(
    ("script", "printed", "status"),
    [
        ("SELECT nothing; SELECT 1", "1\n", 0),
        ("SELECT 1; SELECT nothing", "1\n", 1),
        ("SELECT nothing; SET hive.cli.errors.ignore=false; SELECT nothing; SELECT 1", "", 1),
    ],
)
def test_ignored_errors_leave_the_status_to_the_last_statement(skep, script, printed, status):
    result = skep.run("-S", "-e", f"SET hive.cli.errors.ignore=true; {script}")
    assert (result.stdout, result.returncode) == (printed, status)
    assert "nothing" in result.stderr
