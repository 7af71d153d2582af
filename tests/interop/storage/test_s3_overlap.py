"""That one thread keeps many requests in flight, and fetches little that it does not need."""

import signal
from threading import Event

import pytest
from proxy import Fate, Gate

ONE_THREAD = ("--hiveconf", "skep.threads=1")
DAYS, ROWS_A_DAY = 60, 1000
ROWS = DAYS * ROWS_A_DAY
ORC = "STORED AS ORC TBLPROPERTIES ('orc.compress'='NONE'{})"
FORMATS = {
    "orc": ORC.format(""),
    "parquet": "STORED AS PARQUET TBLPROPERTIES ('parquet.compression'='UNCOMPRESSED')",
    "text": "",
    "acid": ORC.format(", 'transactional'='true'"),
}
COLUMNS = "n INT, wide STRING"
WIDTH = 500  # So that a day's file does not come whole with its footer.
TOTALS = "SELECT count(*), sum(n), sum(length(wide)) FROM t"


def rows(skep, count=ROWS):
    return f"(SELECT n, rpad(n, {WIDTH}, '.') AS wide FROM ({skep.numbers(count)}) numbers) r"


def totals(numbers):
    return [f"{len(numbers)}\t{sum(numbers)}\t{len(numbers) * WIDTH}"]


def create_days(skep, kind):
    skep.sql(f"""
        CREATE TABLE t ({COLUMNS}) PARTITIONED BY (day INT) {FORMATS[kind]};
        INSERT INTO t SELECT n, wide, n div {ROWS_A_DAY} FROM {rows(skep)}
    """)


def create_one_file(skep, kind):
    small_steps = "('orc.stripe.size'='2000000', 'parquet.block.size'='2000000', "
    skep.sql(f"""
        CREATE TABLE t ({COLUMNS}) {FORMATS[kind].replace("(", small_steps)};
        INSERT INTO t SELECT n, wide FROM {rows(skep)} ORDER BY n
    """)


def is_read(request):
    return "range" in request.headers


def is_body_read(request):
    return is_read(request) and not request.headers["range"].startswith("bytes=-")


def bytes_read(proxy):
    return sum(request.answer_size for request in proxy.requests if is_read(request))


@pytest.mark.parametrize("kind", FORMATS)
def test_a_scan_keeps_many_files_in_flight_and_fetches_each_byte_once(on_s3, proxy, kind):
    create_days(on_s3, kind)
    proxy.reset(hold=(gate := Gate(24, is_body_read)))
    assert on_s3.sql(TOTALS, *ONE_THREAD) == totals(range(ROWS))
    assert gate.most >= 24
    assert sum(map(is_read, proxy.requests)) <= 2 * DAYS + 2
    assert bytes_read(proxy) < 1.05 * ROWS * WIDTH

    proxy.reset()
    assert len(on_s3.sql("SELECT * FROM t LIMIT 1", *ONE_THREAD)) == 1
    assert bytes_read(proxy) < ROWS * WIDTH / 8


@pytest.mark.parametrize("kind", FORMATS)
def test_one_file_has_many_ranges_in_flight(on_s3, proxy, kind):
    create_one_file(on_s3, kind)
    proxy.reset(hold=(gate := Gate(6, is_body_read)))
    assert on_s3.sql(TOTALS, *ONE_THREAD) == totals(range(ROWS))
    assert gate.most >= 6
    assert bytes_read(proxy) < 1.1 * ROWS * WIDTH

    proxy.reset()
    assert len(on_s3.sql("SELECT * FROM t LIMIT 1", *ONE_THREAD)) == 1
    assert bytes_read(proxy) < ROWS * WIDTH / 3
    assert on_s3.sql(TOTALS, "--hiveconf", "skep.memory.limit=32m") == totals(range(ROWS))


@pytest.mark.parametrize("kind", ["orc", "parquet", "acid"])
def test_columns_and_stripes_that_are_not_needed_stay_in_the_store(on_s3, proxy, kind):
    create_one_file(on_s3, kind)
    proxy.reset()
    assert on_s3.sql("SELECT sum(n) FROM t") == [str(sum(range(ROWS)))]
    assert bytes_read(proxy) < ROWS * WIDTH / 30
    proxy.reset()
    assert on_s3.sql(f"{TOTALS} WHERE n = 31000") == totals([31000])
    assert bytes_read(proxy) < ROWS * WIDTH / 6


def test_row_groups_that_an_index_rules_out_stay_in_the_store(on_s3, proxy):
    on_s3.sql(f"""
        CREATE TABLE t ({COLUMNS}) {ORC.format(", 'orc.row.index.stride'='1000'")};
        INSERT INTO t SELECT n, wide FROM {rows(on_s3)} ORDER BY n
    """)
    proxy.reset()
    assert on_s3.sql(f"{TOTALS} WHERE n = 31000") == totals([31000])
    assert bytes_read(proxy) < ROWS * WIDTH / 10


def test_delete_deltas_are_fetched_ahead_and_once(on_s3, proxy):
    create_days(on_s3, "acid")
    on_s3.sql("DELETE FROM t WHERE n % 10 = 0; DELETE FROM t WHERE n % 10 = 1")

    def is_of_deletes(request):
        return is_read(request) and "delete_delta" in request.path

    proxy.reset(hold=(gate := Gate(16, is_of_deletes)))
    assert on_s3.sql(TOTALS, *ONE_THREAD) == totals([n for n in range(ROWS) if n % 10 > 1])
    assert gate.most >= 16
    assert sum(map(is_of_deletes, proxy.requests)) == 2 * DAYS


def test_a_bucket_join_fetches_ahead(on_s3, proxy):
    for table in "ab":
        on_s3.sql(f"""
            CREATE TABLE {table} ({COLUMNS}) CLUSTERED BY (n) SORTED BY (n) INTO 48 BUCKETS
            {FORMATS["orc"]};
            INSERT INTO {table} SELECT n, wide FROM {rows(on_s3)}
        """)
    join = "SELECT count(*) FROM a JOIN b ON a.n = b.n WHERE concat(a.wide, b.wide) <> ''"
    assert "bucket" in " ".join(on_s3.sql(f"EXPLAIN {join}")).lower()
    proxy.reset(hold=(gate := Gate(24, is_body_read)))
    assert on_s3.sql(join, *ONE_THREAD) == [str(ROWS)]
    assert gate.most >= 24


@pytest.mark.parametrize("properties", ["", ", 'transactional_properties'='insert_only'"])
def test_a_compaction_fetches_ahead(on_s3, proxy, properties):
    count = 40
    inserts = [
        f"INSERT INTO t SELECT n + {first}, wide FROM {rows(on_s3, ROWS_A_DAY)};"
        for first in range(0, count * ROWS_A_DAY, ROWS_A_DAY)
    ]
    stored = ORC.format(f", 'transactional'='true', 'no_auto_compaction'='true'{properties}")
    on_s3.sql(f"CREATE TABLE t ({COLUMNS}) {stored}; {''.join(inserts)}")
    proxy.reset(hold=(gate := Gate(16, is_body_read)))
    on_s3.sql("ALTER TABLE t COMPACT 'major' AND WAIT", *ONE_THREAD)
    assert gate.most >= 16
    assert sum(map(is_body_read, proxy.requests)) <= count + 2
    assert on_s3.sql(TOTALS) == totals(range(count * ROWS_A_DAY))


def test_a_refusal_ahead_fails_only_the_query_that_needs_the_file(on_s3, proxy):
    create_days(on_s3, "orc")
    proxy.reset(lambda r: Fate.REFUSE if is_body_read(r) and "/day=1/" in r.path else Fate.PASS)
    assert len(on_s3.sql("SELECT * FROM t WHERE day IN (0, 1) LIMIT 1", *ONE_THREAD)) == 1
    result = on_s3.run("-e", TOTALS)
    assert (result.returncode, result.stdout) == (1, "")
    assert "/t/day=1/000000_0" in result.stderr and "AccessDenied" in result.stderr


def test_an_interrupt_ends_a_scan_that_the_store_keeps_putting_off(on_s3, proxy):
    create_days(on_s3, "orc")
    asked = Event()

    def put_off_reads(request):
        if is_body_read(request):
            asked.set()
            return Fate.BUSY
        return Fate.PASS

    proxy.reset(put_off_reads)
    process = on_s3.start("--hiveconf", "skep.storage.attempts=10000", "-e", TOTALS)
    assert asked.wait(60)
    process.send_signal(signal.SIGINT)
    assert "cancelled" in process.communicate(timeout=60)[1]


def test_a_request_that_is_never_answered_holds_up_neither_a_limit_nor_an_interrupt(on_s3, proxy):
    create_days(on_s3, "orc")
    asked, released = Event(), Event()

    def stall(request):
        if is_read(request) and "/day=1/" in request.path:
            asked.set()
            released.wait()

    proxy.reset(hold=stall)
    try:
        # Skep itself gives up on a request after 30 seconds of silence.
        limited = "SELECT n FROM t WHERE day IN (0, 1) LIMIT 1"
        assert on_s3.start(*ONE_THREAD, "-e", limited).wait(timeout=25) == 0
        asked.clear()
        process = on_s3.start("-e", TOTALS)
        assert asked.wait(60)
        process.send_signal(signal.SIGINT)
        assert "cancelled" in process.communicate(timeout=25)[1]
    finally:
        released.set()


@pytest.mark.parametrize("phase", ["uploads", "partNumber", "completion"])
def test_a_write_keeps_many_files_in_flight(on_s3, proxy, phase):
    def is_chosen(request):
        return request.completes_upload if phase == "completion" else phase in request.query

    proxy.reset(hold=(gate := Gate(24, is_chosen)))
    create_days(on_s3, "orc")
    assert gate.most >= 24
    assert on_s3.sql(TOTALS) == totals(range(ROWS))


def test_a_writer_does_not_wait_for_the_last_parts_of_a_large_file(on_s3, proxy):
    proxy.reset(hold=(gate := Gate(3, lambda request: request.query.get("partNumber") == "2")))
    create = f"CREATE TABLE t ({COLUMNS}) PARTITIONED BY (k INT)"
    on_s3.sql(f"{create}; INSERT INTO t SELECT n, wide, n % 3 FROM {rows(on_s3)}", *ONE_THREAD)
    assert gate.most == 3
    assert on_s3.sql(TOTALS) == totals(range(ROWS))


def test_a_part_that_is_refused_after_its_file_was_closed_fails_the_statement(on_s3, proxy, minio):
    on_s3.sql(f"CREATE TABLE t ({COLUMNS}) PARTITIONED BY (k INT)")
    proxy.reset(lambda r: Fate.REFUSE if r.query.get("partNumber") == "2" else Fate.PASS)
    result = on_s3.run("-e", f"INSERT INTO t SELECT n, wide, n % 3 FROM {rows(on_s3)}")
    assert result.returncode == 1 and "cannot upload s3a://" in result.stderr
    assert not minio.leaves(f"{on_s3.warehouse}/t") and not on_s3.sql("SHOW PARTITIONS t")
